//go:build linux

package codehost

import "testing"

func TestANestedFieldCannotNameAnotherRepository(t *testing.T) {
	h := newHubRig(t, asksForAll)
	h.answer = `{"data":{"repository":{"issue":{"id":"I_own","issueType":{"id":"type","issues":{"nodes":[{"id":"I_other"}]}}}}}}`
	for selection, want := range map[string]bool{
		`issue(number:1){id issueType{id name description color}}`:                   true,
		`issue(number:1){issueType{issues(repositoryId:"R_other"){nodes{id body}}}}`: false,
		`issue(number:1){issueType{issues{nodes{id body}}}}`:                         false,
		`issues(repositoryId:"R_own"){totalCount}`:                                   true,
		`issues(filterBy:{repositoryIds:["R_own","R_other"]}){totalCount}`:           false,
		`issues(owner:"other"){totalCount}`:                                          false,
		`owner{organization(login:"other"){name}}`:                                   false,
		`ref(qualifiedName:"main"){compare(headRef:"acme:fix"){aheadBy}}`:            true,
		`ref(qualifiedName:"main"){compare(headRef:"colleague:private"){aheadBy}}`:   false,
	} {
		h.expect(t, want, `{`+own+`{`+selection+`}}`)
	}
	for _, id := range []string{"I_own", "I_other", "type"} {
		h.expect(t, id == "I_own", `mutation{addComment(input:{subjectId:"`+id+`",body:"a"}){clientMutationId}}`,
			`{`+own+`{pullRequest(number:1){statusCheckRollup{contexts{nodes{isRequired(pullRequestId:"`+id+`")}}}}}}`)
	}
}

func TestARefCannotNameAnotherFork(t *testing.T) {
	h := newHubRig(t, asksForAll)
	for ref, want := range map[string]bool{
		"fix/a": true, "Acme:fix/a": true, "acme:shop:fix": true,
		"stranger:evil": false, "acme:private:fix": false, "acme/private:fix": false, "acm:fix": false, ":fix": false,
	} {
		h.expect(t, want, `POST /repos/upstream/shop/pulls {"head":"`+ref+`","base":"main"}`,
			`mutation{createPullRequest(input:{repositoryId:"R_up",headRefName:"`+ref+`"}){clientMutationId}}`,
			"GET /repos/acme/shop/compare/main..."+ref, "GET /repos/acme/shop/compare/"+ref+"..main", "GET /repos/acme/shop/commits?sha="+ref)
	}
	h.expect(t, false, "GET /repos/acme/shop/compare/main...colleague%3Aprivate", `POST /repos/acme/shop/pulls {"head":"fix","head_repo":"stranger/shop"}`,
		`mutation{createPullRequest(input:{repositoryId:"R_own",headRepositoryId:"R_other"}){clientMutationId}}`)
}
