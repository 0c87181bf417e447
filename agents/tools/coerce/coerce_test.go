package coerce

import (
	"cmp"
	"strings"
	"testing"
)

const testSchema = `{"type":"object","properties":{
	"n":{"type":"integer"}, "x":{"type":"number"}, "s":{"type":"string"}, "b":{"type":["boolean","null"]}, "free":true,
	"list":{"type":"array","items":{"type":"integer"}}, "words":{"type":"array","items":{"type":"string"}},
	"either":{"anyOf":[{"type":"integer"},{"type":"array"}]}, "id":{"type":["string","integer"]},
	"node":{"$ref":"#/$defs/node"}, "loop":{"$ref":"#/$defs/loop"}},
	"$defs":{"node":{"type":"object","properties":{"n":{"type":"integer"},"next":{"$ref":"#/$defs/node"}}}, "loop":{"$ref":"#/$defs/loop"}}}`

func TestArguments(t *testing.T) {
	const unchanged = ""
	for given, want := range map[string]string{
		`{"n":"5","b":"True","x":" 1.50"}`:     `{"n":5,"b":true,"x":1.50}`,
		`{"n":"12345678901234567890123"}`:      `{"n":12345678901234567890123}`,
		`{"s":12345678901234567890123, "b":0}`: `{"s":"12345678901234567890123","b":false}`,
		`{"n":5.0,"s":1.10}`:                   `{"n":5,"s":"1.10"}`,
		`{"list":"7","words":"a b"}`:           `{"list":[7],"words":["a b"]}`,
		`{"list":"[1, \"2\"]"}`:                `{"list":[1,2]}`,
		`{"node":"{\"next\":{\"n\":\"1\"}}"}`:  `{"node":{"next":{"n":1}}}`,
		`"{\"n\":\"5\"}"`:                      `{"n":5}`,
		`null`:                                 `{}`,

		`{"n": 5, "s": "[1]", "b": null, "id": "5", "free": "5", "other": "5", "loop": "5"}`: unchanged,
		`{"n":"5.5","x":"1,000","b":"maybe","s":["a"]}`:                                      unchanged,
		`{"n":"007","words":"['a', 'b']","list":"","either":"5"}`:                            unchanged,
		`{"n":`: unchanged,
		`[1]`:   unchanged,
	} {
		want = cmp.Or(want, given)
		for _, arguments := range []string{given, want} {
			if got, err := Arguments(arguments, []byte(testSchema)); got != want || err != nil {
				t.Errorf("%s gives %s and %v, want %s", arguments, got, err, want)
			}
		}
	}
}

func TestAFieldWithTwoValuesIsRefused(t *testing.T) {
	_, err := Arguments(`{"s":"a","\u0073":"b"}`, []byte(testSchema))
	if err == nil || !strings.Contains(err.Error(), `"s" is given twice`) {
		t.Errorf("got %v", err)
	}
}
