package store

import (
	"encoding"
	"encoding/json"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"
)

// Records are written by one JSON library and read by another.
func TestRecordsAreReadAsTheyWereWritten(t *testing.T) {
	for _, check := range []func(*testing.T){
		readsBack(receiptsTable), readsBack(asideItemsTable), readsBack(turnsTable), readsBack(sessionsTable), readsBack(historyTable),
		readsBack(runsTable), readsBack(outboxTable), readsBack(pairedTable), readsBack(asksTable), readsBack(ledgerTable),
		readsBack(noticesTable), readsBack(jobsTable), readsBack(jobLogTable), readsBack(memoriesTable), readsBack(documentsTable),
		readsBack(passagesTable), readsBack(errandsTable), readsBack(sharesTable), readsBack(previewsTable), readsBack(chatterTable),
		readsBack(incidentsTable), readsBack(teamsTable), readsBack(seatsTable), readsBack(boardTable), readsBack(mailTable),
	} {
		check(t)
	}
}

func readsBack[T any](from table[T]) func(*testing.T) {
	return func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		for range 50 {
			var record, standard T
			invent(reflect.ValueOf(&record).Elem(), random)
			written, _ := json.Marshal(record)
			if err := json.Unmarshal(written, &standard); err != nil {
				t.Fatalf("%s: %v", from, err)
			}
			want, _ := json.Marshal(standard)
			read, err := from.decode(written)
			clear(written) // as when its page is used again
			if got, _ := json.Marshal(read); err != nil || string(got) != string(want) {
				t.Fatalf("%s: %v\n got %s\nwant %s", from, err, got, want)
			}
		}
	}
}

// invent gives a value random contents, with slices that are nil, empty or filled.
func invent(v reflect.Value, random *rand.Rand) {
	switch target := v.Addr().Interface().(type) {
	case *time.Time:
		*target = time.Unix(random.Int64N(1<<32), random.Int64N(1e9)).In(time.FixedZone("", 1800*random.IntN(3)))
	case *json.RawMessage:
		*target = json.RawMessage(`{"a":[1,"\u003c"]}`)
	case encoding.TextUnmarshaler:
		for _, text := range []string{"member", "local/echo", "1m", "UTC", "telegram:1", "08:00-17:00", "pending"} {
			if target.UnmarshalText([]byte(text)) == nil {
				return
			}
		}
		v.SetZero()
	default:
		inventByKind(v, random)
	}
}

func inventByKind(v reflect.Value, random *rand.Rand) {
	switch kind := v.Kind(); {
	case kind == reflect.Struct:
		for declared, field := range v.Fields() {
			if field.CanSet() && (!strings.Contains(string(declared.Tag), "omit") || random.IntN(5) > 0) {
				invent(field, random)
			}
		}
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		invent(v.Elem(), random)
	case kind == reflect.Slice:
		size := random.IntN(4) - 1
		if size < 0 {
			return
		}
		v.Set(reflect.MakeSlice(v.Type(), size, size))
		for i := range size {
			invent(v.Index(i), random)
		}
	case kind == reflect.String:
		v.SetString([]string{"plain", "\"<\\>\n\x00\u2028", "é 日本 🐓", "\xff"}[random.IntN(4)])
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(random.Int64())
	case v.CanUint():
		v.SetUint(random.Uint64())
	case v.CanFloat():
		v.SetFloat(random.Float64() / 1e6)
	}
}
