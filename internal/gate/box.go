package gate

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
)

// A box is encrypted content. The store holds it but cannot read it, because its key is
// derived from the caller's credentials and a secret that the client presents later.

func boxCipher(credentials, secret string) cipher.AEAD {
	key, _ := hex.DecodeString(digest("seal", secret, credentials))
	block, _ := aes.NewCipher(key) // these fail only for a key of the wrong size
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

func sealBox(credentials, secret string, content any) string {
	plain, _ := json.Marshal(content)
	return base64.StdEncoding.EncodeToString(boxCipher(credentials, secret).Seal(nil, nil, plain, nil))
}

func openBox(credentials, secret, box string, content any) bool {
	sealed, _ := base64.StdEncoding.DecodeString(box)
	plain, err := boxCipher(credentials, secret).Open(nil, nil, sealed, nil)
	return err == nil && json.Unmarshal(plain, content) == nil
}
