package apiserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"time"
)

// writeCredentials makes the tokens, a self-signed certificate, and a client that trusts it.
func (s *Server) writeCredentials() error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: "kubetrue test server"},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 0, 7),
		IsCA: true, BasicConstraintsValid: true,
		KeyUsage:    x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, DNSNames: []string{"localhost"},
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return err
	}
	private, err := x509.MarshalECPrivateKey(key)
	if err != nil {
		return err
	}
	s.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	s.CAFile = s.file("server.crt")
	s.Token, s.GuestToken = rand.Text(), rand.Text()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(s.CA)
	s.Client = &http.Client{Transport: bearer{s.Token, &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots}, MaxIdleConnsPerHost: 16,
	}}}
	tokens := fmt.Appendf(nil, "%s,admin,admin,system:masters\n%s,guest,guest\n", s.Token, s.GuestToken)
	return errors.Join(
		os.WriteFile(s.CAFile, s.CA, 0o600),
		os.WriteFile(s.file("server.key"), pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private}), 0o600),
		os.WriteFile(s.file("tokens.csv"), tokens, 0o600),
	)
}

const kubeconfig = `apiVersion: v1
kind: Config
clusters:
- name: test
  cluster:
    server: %s
    certificate-authority-data: %s
users:
- name: admin
  user:
    token: %s
- name: guest
  user:
    token: %s
contexts:
- name: admin
  context: {cluster: test, user: admin}
- name: guest
  context: {cluster: test, user: guest}
current-context: admin
`

func (s *Server) writeKubeconfig() error {
	s.Kubeconfig = s.file("kubeconfig")
	text := fmt.Appendf(nil, kubeconfig, s.URL, base64.StdEncoding.EncodeToString(s.CA), s.Token, s.GuestToken)
	return os.WriteFile(s.Kubeconfig, text, 0o600)
}

// bearer signs the requests that are not signed yet.
type bearer struct {
	token string
	*http.Transport
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Header.Get("Authorization") == "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.Transport.RoundTrip(request)
}
