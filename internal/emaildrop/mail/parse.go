package mail

import (
	"bytes"
	"errors"
	"strings"

	"github.com/jhillyerd/enmime/v2"
)

// MaxSize is the size of the largest mail that is read, in bytes.
const MaxSize = 50 << 20

// ErrTooLarge is wrapped by the error for a mail over MaxSize.
var ErrTooLarge = errors.New("mail is too large")

// Parse reads one mail: RFC 5322 and MIME, or plain text. name is its file name, a hint only.
func Parse(_ string, data []byte) (*Mail, error) {
	if len(data) > MaxSize {
		return nil, ErrTooLarge
	}
	if _, ok := fieldName(data); !ok {
		return &Mail{Parts: []Part{{Text: string(data)}}}, nil
	}
	env, err := enmime.ReadEnvelope(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	m := &Mail{ID: strings.Trim(env.GetHeader("Message-Id"), "<> "), Subject: env.GetHeader("Subject")}
	m.Date, _ = env.Date()
	m.Thread = strings.Fields(strings.NewReplacer("<", " ", ">", " ").Replace(env.GetHeader("References") + env.GetHeader("In-Reply-To")))
	if from, _ := env.AddressList("From"); len(from) > 0 {
		m.From, m.Name = strings.ToLower(from[0].Address), from[0].Name
	}
	m.Parts = []Part{{Subject: m.Subject, Date: m.Date, Text: strings.ReplaceAll(env.Text, "\r\n", "\n")}}
	return m, nil
}
