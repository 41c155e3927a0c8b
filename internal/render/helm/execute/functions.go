package execute

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"maps"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/kubetrue/kubetrue/internal/schema"
)

// certificate has the fields of Sprig's.
type certificate struct{ Cert, Key string }

// standInKey needs no chance, and takes no time.
var standInKey = sync.OnceValue(func() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)) })

// certificateFor gives a true pair, since the server looks into a TLS Secret.
func certificateFor(request string) certificate {
	key, serial := standInKey(), sha256.Sum256([]byte(request))
	subject := &x509.Certificate{SerialNumber: new(big.Int).SetBytes(append([]byte{1}, serial[:8]...))}
	signed, _ := x509.CreateCertificate(nil, subject, subject, key.Public(), key) // any serial number will do
	packed, _ := x509.MarshalPKCS8PrivateKey(key)
	return certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: packed})),
	}
}

// chance gives the same numbers in each render.
type chance struct {
	// isFlat starts each draw anew, so that none depends on those before it.
	isFlat bool
	// source is nil until the first draw.
	source *rand.Rand
	// lengths has that of each draw.
	lengths []int
}

func (c *chance) draw(length int) *rand.Rand {
	c.lengths = append(c.lengths, length)
	if c.source == nil || c.isFlat {
		c.source = rand.New(rand.NewPCG(1, 2))
	}
	return c.source
}

// repeatableFunctions stand in for those that would make one render differ from the next.
// What they give has the form of the real thing, and never happens to read as a number.
func repeatableFunctions(c *chance) template.FuncMap {
	pick := func(alphabet string) func(int) string {
		return func(count int) string {
			random := c.draw(count)
			text := make([]byte, max(count, 0))
			for i := range text {
				text[i] = alphabet[random.IntN(len(alphabet))]
			}
			return string(text)
		}
	}
	// Without n, o and y, no word is a boolean or a null.
	letters := pick("bcdfghjkmpqrstvwxz")
	encoded := func(count int) string { return base64.StdEncoding.EncodeToString([]byte(letters(count))) }
	// These follow their arguments, so that a new password or host is a change.
	certify := func(arguments ...any) certificate { return certificateFor(fmt.Sprint(arguments...)) }
	hash := func(password string) string {
		return fmt.Sprintf("$2a$10$%.53s", fmt.Sprintf("%x", sha256.Sum256([]byte(password))))
	}
	hex := pick("abcdef")
	return template.FuncMap{
		"randAlpha": letters, "randAlphaNum": letters, "randAscii": letters, "randNumeric": pick("123456789"), "randBytes": encoded,
		"randInt": func(lowest, _ int) int { return lowest },
		"shuffle": func(text string) string { return text },
		"uuidv4":  func() string { return hex(8) + "-" + hex(4) + "-4" + hex(3) + "-" + "a" + hex(3) + "-" + hex(12) },
		"now":     func() time.Time { return time.Date(2025, time.November, 18, 19, 38, 48, 0, time.UTC) },
		"ago":     func(any) string { return "1h0m0s" },

		"genCA": certify, "genCAWithKey": certify, "genSelfSignedCert": certify, "genSelfSignedCertWithKey": certify,
		"genSignedCert": certify, "genSignedCertWithKey": certify, "buildCustomCert": certify,
		"genPrivateKey": func(string) string { return certificateFor("").Key },
		"bcrypt":        hash,
		"htpasswd":      func(user, password string) string { return user + ":" + hash(password) },
		"encryptAES":    func(_, text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) },
		"decryptAES": func(_, text string) string {
			plain, _ := base64.StdEncoding.DecodeString(text) // what was encrypted elsewhere gives any bytes
			return string(plain)
		},

		"keys": SortedKeys, "values": SortedValues,
	}
}

// lenientFunctions let a render go on past a chart's own refusals.
var lenientFunctions = template.FuncMap{
	"fail": func(string) string { return "" },
	"required": func(_ string, value any) any {
		if value == nil || value == "" {
			return "example"
		}
		return value
	},
}

// SortedKeys stands in for Sprig's keys, whose order differs from run to run.
func SortedKeys(dicts ...map[string]any) []string {
	keys := []string{}
	for _, dict := range dicts {
		keys = append(keys, slices.Sorted(maps.Keys(dict))...)
	}
	return keys
}

// SortedValues is the same for its values.
func SortedValues(dict map[string]any) []any {
	values := []any{}
	for _, key := range SortedKeys(dict) {
		values = append(values, dict[key])
	}
	return values
}

// IsNearFunction reports whether a word is nearly the name of one, and so no piece of a password.
func IsNearFunction(word string) bool {
	helms := []string{"include", "tpl", "required", "lookup", "toYaml", "fromYaml", "toToml", "printf", "print", "index", "len"}
	return slices.ContainsFunc(slices.AppendSeq(helms, maps.Keys(sprig.TxtFuncMap())), func(name string) bool {
		return schema.Distance(strings.ToLower(word), strings.ToLower(name)) <= min(1+len(name)/6, 2)
	})
}
