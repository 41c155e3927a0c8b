package proxy

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"

	"github.com/kubetrue/kubetrue/internal/disk"
)

// stateName is the file from which the next start takes its token and keys.
const stateName = "kubetrue.json"

type state struct{ Token, CA, Certificate, Key string }

// keptAccess writes the folder that in-cluster clients read. They read the CA only once, so it has to outlast a restart.
func keptAccess(dir string, bind *net.TCPAddr, namespace string) (access, error) {
	if bind.Port == 0 {
		return access{}, errors.New("a service account folder needs --listen with a fixed port, for the program's KUBERNETES_SERVICE_PORT")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return access{}, err
	}
	a, err := readState(dir, bind.IP)
	if errors.Is(err, fs.ErrNotExist) {
		a, err = createState(dir, bind.IP)
	}
	if err != nil {
		return access{}, err
	}
	for name, content := range map[string]string{"token": a.token, "ca.crt": string(a.caPEM), "namespace": namespace} {
		if err := disk.Create(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			return access{}, err
		}
	}
	return a, nil
}

func readState(dir string, ip net.IP) (access, error) {
	path := filepath.Join(dir, stateName)
	info, err := os.Lstat(path)
	if err != nil {
		return access{}, err
	}
	// Whoever wrote the file knows its token.
	if !disk.IsOwn(info) {
		return access{}, fmt.Errorf("%s belongs to another user; choose another folder", path)
	}
	data, err := disk.Read(path, disk.MaxSettings)
	if err != nil {
		return access{}, err
	}
	var kept state
	_ = json.Unmarshal(data, &kept) // what is damaged has no key pair
	certificate, err := tls.X509KeyPair([]byte(kept.Certificate), []byte(kept.Key))
	if err != nil || kept.Token == "" || certificate.Leaf.VerifyHostname(ip.String()) != nil {
		return access{}, fmt.Errorf("%s is damaged, or is for another address; empty its folder", path)
	}
	return access{token: kept.Token, caPEM: []byte(kept.CA), certificate: certificate}, nil
}

func createState(dir string, ip net.IP) (access, error) {
	for _, name := range []string{"token", "ca.crt", "namespace"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return access{}, fmt.Errorf("%s has a %s that kubetrue did not write; choose another folder", dir, name)
		}
	}
	a, err := newAccess(ip)
	if err != nil {
		return access{}, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(a.certificate.PrivateKey)
	if err != nil {
		return access{}, err
	}
	data, err := json.Marshal(state{
		Token:       a.token,
		CA:          string(a.caPEM),
		Certificate: asPEM("CERTIFICATE", a.certificate.Certificate[0]),
		Key:         asPEM("PRIVATE KEY", key),
	})
	if err != nil {
		return access{}, err
	}
	return a, disk.Create(filepath.Join(dir, stateName), data, 0o600)
}

func asPEM(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}
