package awssign

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// UseKey puts one access key in place of the default chain, which is then never read.
func (id *Identity) UseKey(keyID, secret string) {
	id.mu.Lock()
	defer id.mu.Unlock()
	id.config = &aws.Config{Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: keyID, SecretAccessKey: secret}, nil
	})}
	id.signer = v4.NewSigner()
}
