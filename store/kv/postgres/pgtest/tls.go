package pgtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// Certificate signs itself, and is for the address 127.0.0.1 only.
type Certificate struct {
	// File is for sslrootcert.
	File           string
	public, secret []byte
}

// NewCertificate makes a Certificate.
func NewCertificate(tb testing.TB) Certificate {
	tb.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		tb.Fatal(err)
	}
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	template.Subject.CommonName = "pgtest"
	public, publicErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	secret, secretErr := x509.MarshalPKCS8PrivateKey(key)
	c := Certificate{
		File:   filepath.Join(tb.TempDir(), "root.crt"),
		public: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}),
		secret: pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}),
	}
	if err := errors.Join(publicErr, secretErr, os.WriteFile(c.File, c.public, 0o600)); err != nil {
		tb.Fatal(err)
	}
	return c
}

// DemandTLS restarts the server with a certificate. From then on it refuses connections in the clear, such as those of NewStore.
func (s *Server) DemandTLS(c Certificate) error {
	if err := s.Stop(); err != nil {
		return err
	}
	files := map[string][]byte{"server.crt": c.public, "server.key": c.secret, "pg_hba.conf": []byte("hostssl all all 127.0.0.1/32 trust\n")}
	for name, content := range files {
		if err := s.writeFile(name, content); err != nil {
			return err
		}
	}
	s.settings += " -c ssl=on"
	return s.Resume()
}

func (s *Server) writeFile(name string, content []byte) error {
	file := filepath.Join(s.Dir, "data", name)
	if err := os.WriteFile(file, content, 0o600); err != nil || s.owner == nil {
		return err
	}
	return os.Chown(file, int(s.owner.Uid), int(s.owner.Gid))
}
