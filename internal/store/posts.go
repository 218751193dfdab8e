package store

import (
	"context"
	"database/sql"
	"time"
)

// postsSchema holds the chat messages that still offer a decision, one for identical calls. A
// row with no message is a claim: some process is posting it, and the others wait until claimed_until.
const postsSchema = `;
	CREATE TABLE posts (
		digest TEXT PRIMARY KEY, seq BIGINT NOT NULL, hash TEXT NOT NULL, channel TEXT NOT NULL, message TEXT NOT NULL,
		body TEXT NOT NULL, claimed_until BIGINT NOT NULL, expires BIGINT NOT NULL)`

// PostTerm is how long a process may take to send or close a post before another takes over.
const PostTerm = 30 * time.Second

// A Post is a chat message about a refused call.
type Post struct {
	Call    Ref
	Channel string
	Message string // the chat's own id for it
	Body    string // what it shows, because the store forgets the whole call once it is decided

	digest string
}

// WaitingApps returns the applications that have a call which can be approved.
func (s *Store) WaitingApps(ctx context.Context) (apps []string, err error) {
	err = s.query(ctx, appendTo(&apps), `SELECT DISTINCT app FROM requests WHERE status = 'pending' AND expires > $1`, s.Now().UnixMilli())
	return apps, err
}

// NextToPost claims a call of an application that can be approved and has no post, or returns nil.
// Calls that an agent waits for come first, and then the latest. A repeat of a denied call gets none.
func (s *Store) NextToPost(ctx context.Context, app string) (*Post, error) {
	var p Post
	var expires int64
	err := s.query(ctx, into(&p.Call.Seq, &p.Call.Hash, &p.digest, &expires), `SELECT seq, hash, digest, expires FROM requests JOIN records USING (seq)
		WHERE seq = (SELECT r.seq FROM requests r JOIN wholes w ON w.seq = r.seq WHERE r.status = 'pending' AND r.expires > $1 AND r.app = $2
			AND NOT EXISTS (SELECT 1 FROM posts p WHERE p.digest = r.digest AND (p.message <> '' OR p.claimed_until > $1))
			AND NOT EXISTS (SELECT 1 FROM requests d WHERE d.digest = r.digest AND d.status = 'denied' AND d.expires > $1)
			ORDER BY r.held_until > $1 DESC, r.seq DESC LIMIT 1)`, s.Now().UnixMilli(), app)
	if err != nil || p.digest == "" {
		return nil, err
	}
	rivals := 0
	err = s.update(func(t *tx) error {
		t.exec(`DELETE FROM posts WHERE digest = $1 AND message = '' AND claimed_until <= $2`, p.digest, t.now.UnixMilli())
		t.query(into(&rivals), `SELECT count(*) FROM posts WHERE digest = $1`, p.digest)
		if rivals == 0 {
			t.exec(`INSERT INTO posts VALUES ($1, $2, $3, '', '', '', $4, $5)`, p.digest, p.Call.Seq, p.Call.Hash, t.now.Add(PostTerm).UnixMilli(), expires)
		}
		return nil
	})
	if err != nil || rivals > 0 {
		return nil, err
	}
	return &p, nil
}

// NextToClose claims a post whose call can no longer be approved, or returns nil.
func (s *Store) NextToClose(ctx context.Context) (*Post, error) {
	var p Post
	err := s.query(ctx, into(&p.digest, &p.Call.Seq, &p.Call.Hash, &p.Channel, &p.Message, &p.Body), `SELECT digest, seq, hash, channel, message, body
		FROM posts p WHERE message <> '' AND claimed_until <= $1
		AND NOT EXISTS (SELECT 1 FROM requests r WHERE r.seq = p.seq AND r.status = 'pending' AND r.expires > $1)
		ORDER BY expires DESC LIMIT 1`, s.Now().UnixMilli())
	if err != nil || p.digest == "" {
		return nil, err
	}
	free := 0
	err = s.update(func(t *tx) error {
		t.query(into(&free), `SELECT count(*) FROM posts WHERE digest = $1 AND seq = $2 AND claimed_until <= $3`, p.digest, p.Call.Seq, t.now.UnixMilli())
		if free > 0 {
			t.exec(`UPDATE posts SET claimed_until = $1 WHERE digest = $2`, t.now.Add(PostTerm).UnixMilli(), p.digest)
		}
		return nil
	})
	if err != nil || free == 0 {
		return nil, err
	}
	return &p, nil
}

// SavePost stores a claimed post, and ends the claim.
func (s *Store) SavePost(p *Post) error {
	return s.update(func(t *tx) error {
		t.exec(`UPDATE posts SET channel = $1, message = $2, body = $3, claimed_until = 0 WHERE digest = $4 AND seq = $5`, p.Channel, p.Message, p.Body, p.digest, p.Call.Seq)
		return nil
	})
}

// DropPost forgets a claimed post, which was closed or could not be sent.
func (s *Store) DropPost(p *Post) error {
	return s.update(func(t *tx) error {
		t.exec(`DELETE FROM posts WHERE digest = $1 AND seq = $2`, p.digest, p.Call.Seq)
		return nil
	})
}

// IsPosted reports whether a message shows the call with that number, or an identical one.
func (s *Store) IsPosted(ctx context.Context, seq int64) (bool, error) {
	posts := 0
	err := s.hotQuery(ctx, into(&posts), `SELECT count(*) FROM posts JOIN requests USING (digest) WHERE requests.seq = $1 AND message <> ''`, seq)
	return posts > 0, err
}

// Call returns the record that ref names.
func (s *Store) Call(ctx context.Context, ref Ref) (Record, error) {
	var stored row
	err := s.query(ctx, func(rows *sql.Rows) error { return rows.Scan(stored.fields()...) }, `SELECT `+columns+` FROM records WHERE seq = $1`, ref.Seq)
	if err != nil {
		return Record{}, err
	}
	if stored.seq == 0 || s.match(ref, stored.hash) != nil {
		return Record{}, ErrNotFound
	}
	return stored.record()
}

// prunePosts removes the posts that nobody closed, as when the chat has been out of reach for long.
func (t *tx) prunePosts() {
	t.exec(`DELETE FROM posts WHERE expires <= $1`, t.now.Add(-RequestLifetime).UnixMilli())
}
