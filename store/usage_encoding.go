package store

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
)

// A Usage that is a record of its own is stored as a tag, its dollars and then its counts as varints,
// because a breakdown reads a hundred thousand of them. Earlier formats stored JSON, which is still read.
const (
	countedUsageTag   = 1
	estimatedUsageTag = 2
	lostUsageTag      = 3 // estimated, and with LostCalls after the other counts
	usageHeaderBytes  = 1 + 8
)

var errBadUsage = errors.New("it is not a record of usage")

func (u *Usage) counts() [7]*int {
	return [...]*int{&u.Calls, &u.Input, &u.Cached, &u.CacheWritten, &u.Output, &u.PricedCalls, &u.EstimatedCalls}
}

func (u *Usage) marshalRecord() ([]byte, error) { //nolint:unparam // customRecord asks for the error
	data := append(make([]byte, 0, 32), countedUsageTag)
	if u.Estimated {
		data[0] = estimatedUsageTag
	}
	data = binary.LittleEndian.AppendUint64(data, math.Float64bits(u.Dollars))
	for _, count := range u.counts() {
		data = binary.AppendVarint(data, int64(*count))
	}
	if u.LostCalls != 0 {
		data[0] = lostUsageTag
		data = binary.AppendVarint(data, int64(u.LostCalls))
	}
	return data, nil
}

func (u *Usage) unmarshalRecord(data []byte) error {
	if len(data) > 0 && data[0] == '{' {
		*u = Usage{}
		return json.Unmarshal(data, u)
	}
	if len(data) < usageHeaderBytes || data[0] < countedUsageTag || data[0] > lostUsageTag {
		return errBadUsage
	}
	u.Estimated = data[0] != countedUsageTag
	u.Dollars = math.Float64frombits(binary.LittleEndian.Uint64(data[1:]))
	in := varints{rest: data[usageHeaderBytes:]}
	for _, count := range u.counts() {
		*count = int(in.next())
	}
	u.LostCalls = 0
	if data[0] == lostUsageTag {
		u.LostCalls = int(in.next())
	}
	if in.broken || len(in.rest) > 0 {
		return errBadUsage
	}
	return nil
}
