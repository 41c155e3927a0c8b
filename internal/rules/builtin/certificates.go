package builtin

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"math"
	"slices"
	"strings"

	"github.com/kubetrue/kubetrue/internal/rule"
	"github.com/kubetrue/kubetrue/internal/rules/decode"
)

var signerName = &format{`a DNS name with a dot, "/" and a name, such as example.com/signer`, func(s string) bool {
	domain, name, _ := strings.Cut(s, "/")
	isDomain := len(domain) <= 253 && strings.Contains(domain, ".") && allParts(domain, isLabel)
	return isDomain && len(s) <= 571 && allParts(name, isSubdomain)
}}

var keyUsages = []string{
	"signing", "digital signature", "content commitment", "key encipherment", "key agreement", "data encipherment", "cert sign", "crl sign",
	"encipher only", "decipher only", "any", "server auth", "client auth", "code signing", "email protection", "s/mime",
	"ipsec end system", "ipsec tunnel", "ipsec user", "timestamping", "ocsp signing", "microsoft sgc", "netscape sgc",
}

func signingRequest(root field) {
	spec := root.get("spec")
	signer := spec.get("signerName").required().is(signerName)
	signer.invalidIf(signer.text() == "kubernetes.io/legacy-unknown", "is not allowed in v1")
	spec.get("usages").required().unique("").eachOf(keyUsages...)
	spec.ptr("expirationSeconds").between(600, math.MaxInt64)
	request := spec.get("request").required()
	text, err := base64.StdEncoding.DecodeString(request.text())
	if err != nil || !request.isString() {
		return
	}
	parsed := parseRequest(text)
	if parsed == nil {
		request.report(rule.InvalidValue, "request must be a signed CERTIFICATE REQUEST in PEM")
	} else if signer.text() == "kubernetes.io/kube-apiserver-client" && slices.Contains(parsed.Subject.Organization, "system:masters") {
		request.report(conflict, "request asks for the group system:masters, which this signer never gives")
	}
}

func parseRequest(text []byte) *x509.CertificateRequest {
	block, _ := pem.Decode(text)
	if block == nil || block.Type != "CERTIFICATE REQUEST" {
		return nil
	}
	request, err := x509.ParseCertificateRequest(block.Bytes)
	if err != nil || request.CheckSignature() != nil {
		return nil
	}
	return request
}

// keyPair warns of a TLS Secret that no server can use. Empty values are left for a controller to fill.
func keyPair(root field) {
	valueOf := func(key string) (text []byte, isFinal bool) {
		if plain := root.at("stringData", key); plain.isSet() {
			return []byte(plain.text()), !decode.HoldsPlaceholder(plain.text()) && !strings.HasPrefix(plain.text(), "ENC[")
		}
		text, err := base64.StdEncoding.DecodeString(root.at("data", key).text())
		return text, err == nil && len(text) > 0
	}
	certificate, hasCertificate := valueOf("tls.crt")
	key, hasKey := valueOf("tls.key")
	if hasCertificate && hasKey {
		_, err := tls.X509KeyPair(certificate, key)
		root.get("type").warnIf(err != nil, rule.InvalidValue, "needs a certificate and its key in PEM, and tls.crt and tls.key are no such pair")
	}
}
