package console

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/argfence/argfence/internal/store"
)

func TestRolesFollowGroups(t *testing.T) {
	login := &OIDC{Viewers: []string{"view"}, Approvers: []string{"approve"}}
	apps := []store.App{{Name: "a", Viewers: []string{"view-a"}, Approvers: []string{"approve-a"}}, {Name: "b", Approvers: []string{"approve-b"}}, {Name: "c"}}
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		groups := slices.DeleteFunc([]string{"view", "approve", "view-a", "approve-a", "approve-b", "a", "c"}, func(string) bool { return random.IntN(3) > 0 })
		p := login.roles(store.Identity{Name: "x", Groups: groups}, apps)
		for _, app := range []string{"", "a", "b", "c", "unknown"} {
			approves := slices.Contains(groups, "approve") || slices.Contains(groups, "approve-"+app)
			views := approves || slices.Contains(groups, "view") || slices.Contains(groups, "view-"+app)
			if p.mayApprove(app) != approves || (p.apps() == nil || slices.Contains(p.apps(), app)) != views {
				t.Fatalf("groups %v, application %q: %+v", groups, app, p)
			}
		}
	}
}

func FuzzIdentity(f *testing.F) {
	f.Add(`{"sub":"1","email":"a@b.example","email_verified":true,"groups":["x",1,""]}`)
	f.Add(`{"sub":"1","email":"subject:2","email_verified":true,"groups":{}}`)
	f.Add(`{"sub":"1","email":"a@b.example","email_verified":[true]}`)
	f.Add(`{"sub":"1\n"}`)
	f.Fuzz(func(t *testing.T, text string) {
		var claims map[string]any
		_ = json.Unmarshal([]byte(text), &claims) // no claims are a case too
		who, err := identityIn(claims, "groups")
		if err != nil {
			return
		}
		subject, bySubject := strings.CutPrefix(who.Name, "subject:")
		verified := claims["email_verified"] == true || claims["email_verified"] == "true"
		named := bySubject && subject == claims["sub"] || !bySubject && verified && who.Name == claims["email"]
		if !named || strings.ContainsAny(who.Name, "\r\n\x1b") || slices.Contains(who.Groups, "") {
			t.Errorf("got %+v", who)
		}
	})
}
