package exposure

import (
	"crypto/sha256"
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"roost/store"
)

// maxLinks is how many addresses one text can vouch for.
const maxLinks = 20_000

// Links lists the web addresses that stand whole in a text.
func Links(text string) []store.Link { return digests(addressesIn(text)) }

// TypedLinks is Links for what a person wrote, who may leave out the scheme.
func TypedLinks(text string) []store.Link {
	addresses := addressesIn(text)
	for word := range strings.FieldsFuncSeq(text, endsAddress) {
		word = strings.TrimLeft(word, "([*_'")
		host, _, _ := strings.Cut(word, "/")
		if looksLikeHost(strings.TrimRight(host, closers)) {
			addresses = slices.Concat(addresses, readings("https://"+word), readings("http://"+word))
		}
	}
	return digests(addresses)
}

// ExactLinks is Links for texts that are one address each.
func ExactLinks(texts []string) []store.Link {
	var links []store.Link
	for _, text := range texts {
		if address, ok := parse(text); ok {
			links = append(links, digest(address.String()))
		}
	}
	return links
}

func looksLikeHost(word string) bool {
	dot := strings.LastIndexByte(word, '.')
	if dot < 1 || strings.ContainsAny(word, "@:") {
		return false
	}
	top := word[dot+1:]
	return len(top) > 1 && !strings.ContainsFunc(top, func(r rune) bool { return !unicode.IsLetter(r) })
}

// addressesIn lists every way to read each address in a text, which may be JSON or XML.
func addressesIn(text string) []string {
	if !strings.Contains(text, "://") && !strings.Contains(text, `:\/\/`) {
		return nil
	}
	text = strings.NewReplacer(`\/`, "/", `\u0026`, "&", `\u003d`, "=", "&amp;", "&", "](", " ").Replace(text)
	var addresses []string
	for word := range strings.FieldsFuncSeq(text, endsAddress) {
		if start := schemeIndex(word); start >= 0 {
			addresses = append(addresses, readings(word[start:])...)
		}
		if len(addresses) >= maxLinks {
			break
		}
	}
	return addresses
}

func endsAddress(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("<>\"`\\，。、（）「」“”", r)
}

// schemeIndex is where a word's first http:// or https:// starts, or -1.
func schemeIndex(word string) int {
	before, _, found := strings.Cut(word, "://")
	for _, scheme := range []string{"https", "http"} {
		if start := len(before) - len(scheme); found && start >= 0 && strings.EqualFold(before[start:], scheme) {
			return start
		}
	}
	return -1
}

// closers may end an address, or belong to the sentence around it.
const closers = ".,;:!?)]}'*_|"

// readings lists the addresses that a word may mean. None of them says more than the word does.
func readings(word string) []string {
	const mostClosers = 4
	var addresses []string
	for range mostClosers + 1 {
		if address, ok := parse(word); ok {
			plain := *address
			plain.Host = strings.ToLower(plain.Host)
			plain.Fragment = ""
			addresses = append(addresses, address.String(), plain.String())
		}
		if strings.IndexByte(closers, word[len(word)-1]) < 0 {
			break
		}
		word = word[:len(word)-1]
	}
	return slices.Compact(addresses)
}

// parse reads a web address. It evens out only what a server cannot see: even the case of a host's letters can spell a secret.
func parse(text string) (*url.URL, bool) {
	address, err := url.Parse(strings.TrimSpace(text))
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, false
	}
	if address.Path == "" {
		address.Path = "/"
	}
	return address, true
}

func digest(address string) store.Link {
	sum := sha256.Sum256([]byte(address))
	return store.Link(binary.BigEndian.Uint64(sum[:]))
}

func digests(addresses []string) []store.Link {
	var links []store.Link
	for _, address := range addresses {
		links = append(links, digest(address))
	}
	slices.Sort(links)
	return slices.Compact(links)
}
