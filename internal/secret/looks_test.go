package secret_test

import (
	"strings"
	"testing"

	"github.com/kubetrue/kubetrue/internal/secret"
)

func TestWhatLooksLikeAPasswordIsHiddenLineForLine(t *testing.T) {
	for _, text := range []string{
		"--db-password=CANARY", "run --token CANARY --fast", "requirepass CANARY", "export API_KEY='CANARY'", "clientSecret: CANARY",
		`{"user": "a", "password": "CAN\"ARY CANARY", "port": 1}`, "<password>CANARY</password>", "$config['db_pass'] = CANARY;",
		"Server=db;Pwd=CANARY;", "postgres://shop:CANARY@db/shop", "redis://:CAN@ARYCANARY@db", "shop:CANARY@tcp(db)/shop", "https://example.com/?token=CANARY",
		"Authorization: Bearer CANARY", "ghp_CANARY0123456789abcdef", "x7Kp2CANARY9qLm4Zr8tB3vN6", "admin:$2y$05$CANARY",
		"EXTERNAL_DB_PASSWORD=CANARY", "STRIPE_KEY=CANARY", "DBPASS=CANARY", "https://CANARY@example.com/", "mysql -u shop -pCANARY", "curl -u shop:CANARY example.com",
		"CREATE USER shop IDENTIFIED BY 'CANARY'", `<add name="password" value="CANARY"/>`, "define('DB_PASSWORD', 'CANARY')", "- {name: DB_PASSWORD, value: CANARY}",
		"machine db login shop password CANARY", "ENV DB_PASSWORD CANARY",
		"password: |\n  CANARY\n\n  CANARY\nport: 1\n", "- name: DB_PASSWORD\n  value: CANARY\n",
		"key: |\n  -----BEGIN RSA PRIVATE KEY-----\n  CANARY\n  -----END RSA PRIVATE KEY-----\n",
	} {
		if masked := secret.MaskLooks(text); strings.Contains(masked, "CANARY") || strings.Count(masked, "\n") != strings.Count(text, "\n") {
			t.Errorf("%q gives %q", text, masked)
		}
	}
}

func TestWhatOnlySpeaksOfAPasswordIsShown(t *testing.T) {
	for _, text := range []string{
		"--password-file=/run/password", "--token=$(TOKEN)", "existingSecret: login", "secretName: login", "tokenTTL: 1h", "auth: true",
		"proxy_pass http://web;", "ssh://git@example.com/", "web@sha256:84f5b1b26e1597a3d5a19a7b6e2ed085ec8e3fffcbe46049acf62f9e25ea400e",
		"the password is too short", "KubePersistentVolumeFillingUp5m", `{"password": "", "port": 1}`,
	} {
		if masked := secret.MaskLooks(text); masked != text {
			t.Errorf("%q gives %q", text, masked)
		}
	}
}

func TestACommonSecretIsHiddenOnlyAsAWholeValue(t *testing.T) {
	known := secret.Know([]string{"admin", "s3cr3t!", "db://shop:hunter22@db", "shop-web"}, []string{"charts/shop-web"})
	for text, want := range map[string]string{
		"admin": "(hidden)", "--user=admin": "--user=(hidden)", "ask the admin": "ask the admin", "shop-web": "shop-web",
		"say s3cr3t! twice": "say (hidden) twice", "hunter22": "(hidden)",
	} {
		if masked := known.Mask(text, true); masked != want {
			t.Errorf("%q gives %q", text, masked)
		}
	}
}
