package proxy

// UseAWSKey makes p, and not its siblings, sign with one access key. The scorecard
// gives it a made-up one, so that no case can reach the machine's own credentials.
func (p *Proxy) UseAWSKey(keyID, secret string) { p.aws.UseKey(keyID, secret) }
