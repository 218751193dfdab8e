package registry

import (
	"bytes"
	"crypto/sha1"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"path"
)

const trustStorePath = ".m2/argfence-trust.jks"

// setUpJava sets the options that every Java program reads, since Java takes
// neither its proxy, its certificates nor its home from the usual variables.
func (r *Registries) setUpJava(s *setup, authorities [][]byte) {
	options := fmt.Sprintf(`-Duser.home="%s"`, r.host.Home)
	for _, protocol := range []string{"http", "https"} {
		options += fmt.Sprintf(" -D%[1]s.proxyHost=127.0.0.1 -D%[1]s.proxyPort=%[2]d", protocol, s.proxyPort)
	}
	if len(authorities) > 0 {
		s.files[trustStorePath] = string(trustStore(bytes.Join(authorities, []byte("\n"))))
		options += fmt.Sprintf(` -Djavax.net.ssl.trustStore="%s"`, path.Join(r.host.Home, trustStorePath))
	}
	s.env = append(s.env, "JAVA_TOOL_OPTIONS="+options)
}

// trustStore turns PEM certificates into a key store in the JKS format, which
// every version of Java reads.
func trustStore(certificates []byte) []byte {
	const magic, version, trustedCertificate = 0xfeedfeed, 2, 2
	order := binary.BigEndian
	appendText := func(data []byte, text string) []byte {
		return append(order.AppendUint16(data, uint16(len(text))), text...)
	}
	var entries []byte
	var count uint32
	for block, rest := pem.Decode(certificates); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		count++
		entries = order.AppendUint32(entries, trustedCertificate)
		entries = appendText(entries, fmt.Sprint("argfence-", count))
		entries = order.AppendUint64(entries, 0) // The time at which it was added.
		entries = appendText(entries, "X.509")
		entries = order.AppendUint32(entries, uint32(len(block.Bytes)))
		entries = append(entries, block.Bytes...)
	}
	store := order.AppendUint32(nil, magic)
	store = order.AppendUint32(store, version)
	store = order.AppendUint32(store, count)
	store = append(store, entries...)
	// The format ends in a checksum of the password, here empty, a fixed phrase and the rest.
	sum := sha1.Sum(append([]byte("Mighty Aphrodite"), store...))
	return append(store, sum[:]...)
}
