package store

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
	"time"

	"roost/channels"
	"roost/config"
)

// fillFields sets every field that is stored, at any depth, so that one added later is tested too.
func fillFields(v reflect.Value, random *rand.Rand) {
	switch v.Interface().(type) {
	case time.Time:
		zones := []*time.Location{time.UTC, time.FixedZone("", -150*60)}
		v.Set(reflect.ValueOf(time.Unix(random.Int64N(4e9), random.Int64N(1e9)).In(zones[random.IntN(len(zones))])))
		return
	case config.Role:
		v.SetInt(int64(config.Member))
		return
	case config.AgentID:
		v.SetString("main")
		return
	case channels.Platform:
		v.SetString(string(channels.Slack))
		return
	case json.RawMessage:
		v.SetBytes([]byte("{}"))
		return
	case encoding.TextMarshaler:
		return
	}
	if _, isPicky := v.Addr().Interface().(encoding.TextUnmarshaler); isPicky {
		return
	}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() && field.Tag.Get("json") != "-" {
				fillFields(value, random)
			}
		}
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 2, 2))
		fillFields(v.Index(0), random)
		fillFields(v.Index(1), random)
	case reflect.String:
		v.SetString(fmt.Sprint("é\x00\"\n", random.Int()))
	case reflect.Int, reflect.Int64:
		v.SetInt(random.Int64() - random.Int64())
	case reflect.Uint64:
		v.SetUint(random.Uint64())
	case reflect.Float64:
		v.SetFloat(random.NormFloat64())
	case reflect.Bool:
		v.SetBool(true)
	default: // pointers and maps are never packed
	}
}

func checkPacking[T any](t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var full T
	fillFields(reflect.ValueOf(&full).Elem(), random)
	checkRoundTrip(t, full)

	// What the packer takes out of the full record is the fullest one that can be packed.
	p := packer{out: []byte{packedRecord}}
	rest := full
	any(&rest).(packable).pack(&p)
	var usual T
	must(t, unmarshal(p.out, &usual))
	stored := checkRoundTrip(t, usual)
	if stored[0] != packedRecord {
		t.Errorf("a record with only the usual fields was stored as %s", stored)
	}
	for cut := range len(stored) {
		if unmarshal(stored[:cut], new(T)) == nil {
			t.Errorf("%q passes for a record", stored[:cut])
		}
	}

	// Each field must be in one part or the other, and as it was.
	checkDivided(t, reflect.ValueOf(full), reflect.ValueOf(usual), reflect.ValueOf(rest))
}

func checkDivided(t *testing.T, full, packed, rest reflect.Value) {
	if full.Kind() == reflect.Struct && full.Type() != reflect.TypeFor[time.Time]() {
		for i := range full.NumField() {
			checkDivided(t, full.Field(i), packed.Field(i), rest.Field(i))
		}
		return
	}
	if !reflect.DeepEqual(full.Interface(), packed.Interface()) && !reflect.DeepEqual(full.Interface(), rest.Interface()) {
		t.Errorf("%+v came back as %+v", full, packed)
	}
}

// checkRoundTrip returns the record as it is stored.
func checkRoundTrip[T any](t *testing.T, record T) []byte {
	plain, err := json.Marshal(record)
	must(t, err)
	stored, err := marshal(new(record))
	must(t, err)
	for _, data := range [][]byte{stored, plain} {
		var got T
		if err := unmarshal(data, &got); err != nil || !reflect.DeepEqual(got, record) {
			t.Errorf("%q reads as\n%+v, %v; want\n%+v", data, got, err, record)
		}
	}
	return stored
}

func TestAPackedRecordReadsBackAsItsJSONWould(t *testing.T) {
	t.Run("item", checkPacking[Item])
	t.Run("receipt", checkPacking[Receipt])
	t.Run("session", checkPacking[Session])
	t.Run("run", checkPacking[Run])
	t.Run("reply", checkPacking[Reply])
	t.Run("post", checkPacking[Post])
}
