package webhook

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"time"
)

// timestampTolerance limits how long a captured Standard Webhooks request can be replayed.
const timestampTolerance = 5 * time.Minute

// provesSecret reports whether the sender knows the secret, shown in any of the ways that services use.
func (r Request) provesSecret(secret string) bool {
	if secret == "" {
		return false
	}
	return equal(r.Header.Get("Authorization"), "Bearer "+secret) ||
		equal(r.Header.Get("X-Gitlab-Token"), secret) ||
		r.hasGitHubSignature(secret) ||
		r.hasStandardSignature(secret)
}

func (r Request) hasGitHubSignature(secret string) bool {
	want := "sha256=" + hex.EncodeToString(sign([]byte(secret), "", r.Body))
	return equal(r.Header.Get("X-Hub-Signature-256"), want)
}

// hasStandardSignature follows the Standard Webhooks specification.
func (r Request) hasStandardSignature(secret string) bool {
	encodedKey, ok := strings.CutPrefix(secret, "whsec_")
	if !ok {
		return false
	}
	key, err := base64.StdEncoding.DecodeString(encodedKey)
	if err != nil {
		return false
	}
	timestamp := r.Header.Get("Webhook-Timestamp")
	seconds, err := strconv.ParseInt(timestamp, 10, 64)
	if err != nil || time.Since(time.Unix(seconds, 0)).Abs() > timestampTolerance {
		return false
	}
	prefix := r.Header.Get("Webhook-Id") + "." + timestamp + "."
	want := "v1," + base64.StdEncoding.EncodeToString(sign(key, prefix, r.Body))
	// A sender that is rotating its key gives one signature for each key.
	signatures := strings.Fields(r.Header.Get("Webhook-Signature"))
	return slices.ContainsFunc(signatures, func(given string) bool { return equal(given, want) })
}

func sign(key []byte, prefix string, body []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(prefix))
	mac.Write(body)
	return mac.Sum(nil)
}

// equal compares in constant time.
func equal(given, want string) bool { return hmac.Equal([]byte(given), []byte(want)) }
