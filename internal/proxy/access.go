package proxy

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/subtle"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// access is what a client needs to get in.
type access struct {
	token       string
	caPEM       []byte
	certificate tls.Certificate
}

// newAccess drops the CA's key, so that it never signs anything else.
func newAccess(ip net.IP) (access, error) {
	caKey, caErr := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err = errors.Join(caErr, err); err != nil {
		return access{}, err
	}
	from, until := time.Now().Add(-time.Hour), time.Now().AddDate(10, 0, 0)
	ca := &x509.Certificate{
		Subject: pkix.Name{CommonName: "kubetrue CA"}, NotBefore: from, NotAfter: until, SubjectKeyId: []byte(rand.Text()[:20]),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	leaf := &x509.Certificate{
		Subject: pkix.Name{CommonName: "kubetrue"}, NotBefore: from, NotAfter: until, IPAddresses: []net.IP{ip}, DNSNames: []string{"localhost"},
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	caDER, caErr := x509.CreateCertificate(rand.Reader, ca, ca, &caKey.PublicKey, caKey)
	leafDER, err := x509.CreateCertificate(rand.Reader, leaf, ca, &key.PublicKey, caKey)
	return access{
		token: rand.Text(), caPEM: []byte(asPEM("CERTIFICATE", caDER)),
		certificate: tls.Certificate{Certificate: [][]byte{leafDER}, PrivateKey: key},
	}, errors.Join(caErr, err)
}

func (a access) admits(r *http.Request) bool {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		_, encoded := splitProtocols(r.Header)
		decoded, _ := base64.RawURLEncoding.DecodeString(encoded) // what does not decode does not match
		token = string(decoded)
	}
	return subtle.ConstantTimeCompare([]byte(token), []byte(a.token)) == 1
}

const protocolHeader = "Sec-Websocket-Protocol"

// splitProtocols finds the token that a WebSocket client may send in place of a protocol.
func splitProtocols(header http.Header) (protocols []string, token string) {
	for _, value := range header[protocolHeader] {
		for protocol := range strings.SplitSeq(value, ",") {
			protocol = strings.TrimSpace(protocol)
			if encoded, found := strings.CutPrefix(protocol, "base64url.bearer.authorization.k8s.io."); found {
				token = encoded
			} else {
				protocols = append(protocols, protocol)
			}
		}
	}
	return protocols, token
}

const (
	kubeconfigMark = "# Written by kubetrue. It works only while that proxy runs.\n"
	kubeconfigForm = kubeconfigMark + `apiVersion: v1
kind: Config
current-context: %q
contexts:
%sclusters:
- name: kubetrue
  cluster: {server: %q, %s: %q}
users:
- name: kubetrue
  user: {token: %q}
`
)

// WriteKubeconfig writes the file that lets a client in, for its owner alone. It replaces only one of its own kind.
// The CA goes into a file of its own if caPath is set.
func (s *Server) WriteKubeconfig(path, caPath string) error {
	old, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(old) > 0 && !bytes.HasPrefix(old, []byte(kubeconfigMark)) {
		return fmt.Errorf("%s exists, and is no kubeconfig that kubetrue wrote; choose another path", path)
	}
	caKey, ca := "certificate-authority-data", base64.StdEncoding.EncodeToString(s.access.caPEM)
	if caPath != "" {
		caKey, ca = "certificate-authority", caPath
		if err := disk.Create(caPath, s.access.caPEM, 0o600); err != nil {
			return err
		}
	}
	// A program may ask for its context by name.
	current, contexts := cmp.Or(s.target.Context, "kubetrue"), ""
	for _, name := range slices.Compact([]string{current, "kubetrue"}) {
		contexts += fmt.Sprintf("- name: %q\n  context: {cluster: kubetrue, user: kubetrue, namespace: %q}\n", name, s.target.Namespace)
	}
	text := fmt.Appendf(nil, kubeconfigForm, current, contexts, s.URL(), caKey, ca, s.access.token)
	return disk.Create(path, text, 0o600)
}
