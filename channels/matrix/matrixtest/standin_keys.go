package matrixtest

import (
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"maunium.net/go/mautrix"
	"maunium.net/go/mautrix/id"
)

func (d *device) keyCounts() object { return object{"signed_curve25519": len(d.oneTimeKeys)} }

func (s *standIn) uploadKeys(c call) any {
	request := parse[struct {
		DeviceKeys   *mautrix.DeviceKeys          `json:"device_keys"`
		OneTimeKeys  map[id.KeyID]json.RawMessage `json:"one_time_keys"`
		FallbackKeys map[id.KeyID]json.RawMessage `json:"fallback_keys"`
	}](c)
	if request.DeviceKeys != nil {
		c.keys, c.keysChanged = request.DeviceKeys, s.advance()
	}
	if len(request.FallbackKeys) > 0 {
		c.fallbackKey, c.fallbackUsed = request.FallbackKeys, false
	}
	maps.Copy(c.oneTimeKeys, request.OneTimeKeys)
	return object{"one_time_key_counts": c.keyCounts()}
}

// devicesOf lists those of a user's devices that have keys.
func (s *standIn) devicesOf(user id.UserID) map[id.DeviceID]*device {
	devices := map[id.DeviceID]*device{}
	for _, d := range s.devices {
		if d.account.id == user && d.keys != nil {
			devices[d.id] = d
		}
	}
	return devices
}

func (s *standIn) queryKeys(c call) any {
	answer := map[string]object{"device_keys": {}, "master_keys": {}, "self_signing_keys": {}}
	for user := range parse[mautrix.ReqQueryKeys](c).DeviceKeys {
		keys := object{}
		for deviceID, d := range s.devicesOf(user) {
			keys[string(deviceID)] = d.keys
		}
		answer["device_keys"][string(user)] = keys
		if a := s.accounts[user]; a != nil && a.crossSigning != nil {
			answer["master_keys"][string(user)] = a.crossSigning["master_key"]
			answer["self_signing_keys"][string(user)] = a.crossSigning["self_signing_key"]
		}
	}
	return answer
}

func (s *standIn) claimKeys(c call) any {
	claimed := map[id.UserID]object{}
	for user, wanted := range parse[mautrix.ReqClaimKeys](c).OneTimeKeys {
		claimed[user] = object{}
		for deviceID, d := range s.devicesOf(user) {
			if wanted[deviceID] != "" && len(d.oneTimeKeys) > 0 {
				name := slices.Min(slices.Collect(maps.Keys(d.oneTimeKeys)))
				claimed[user][string(deviceID)] = object{string(name): d.oneTimeKeys[name]}
				delete(d.oneTimeKeys, name)
			} else if wanted[deviceID] != "" && d.fallbackKey != nil {
				claimed[user][string(deviceID)], d.fallbackUsed = d.fallbackKey, true
			}
		}
	}
	return object{"one_time_keys": claimed}
}

// uploadCrossSigning always asks for the password, as Dendrite does.
func (s *standIn) uploadCrossSigning(c call) any {
	if parse[struct{ Auth struct{ Password string } }](c).Auth.Password != c.password {
		challenge := object{"session": "1", "flows": []object{{"stages": []string{"m.login.password"}}}}
		return mautrix.RespError{StatusCode: http.StatusUnauthorized, ExtraData: challenge}
	}
	c.crossSigning, c.keysChanged = parse[map[string]json.RawMessage](c), s.advance()
	return object{}
}

func (s *standIn) uploadSignatures(c call) any {
	me := c.account.id
	for deviceID, signed := range parse[map[id.UserID]map[id.DeviceID]mautrix.DeviceKeys](c)[me] {
		maps.Copy(s.devicesOf(me)[deviceID].keys.Signatures[me], signed.Signatures[me])
	}
	c.keysChanged = s.advance()
	return object{}
}

func (s *standIn) sendToDevice(c call) any {
	for user, messages := range parse[struct {
		Messages map[id.UserID]map[id.DeviceID]json.RawMessage
	}](c).Messages {
		for deviceID, d := range s.devicesOf(user) {
			if content, addressed := messages[deviceID]; addressed {
				d.inbox = append(d.inbox, record{position: s.advance(), Type: c.PathValue("type"), Sender: c.account.id, Content: content})
			}
		}
	}
	return object{}
}

// syncKeys deletes a device's events once a sync's token shows that it has had them.
func (s *standIn) syncKeys(c call, since int, answer object) (news bool) {
	c.inbox = slices.DeleteFunc(c.inbox, func(r record) bool { return r.position <= since })
	changed := []id.UserID{}
	for user, a := range s.accounts {
		if a.keysChanged > since {
			changed = append(changed, user)
		}
	}
	answer["to_device"] = object{"events": c.inbox}
	answer["device_lists"] = object{"changed": changed}
	answer["device_one_time_keys_count"] = c.keyCounts()
	unused := []id.KeyAlgorithm{}
	if c.fallbackKey != nil && !c.fallbackUsed {
		unused = append(unused, id.KeyAlgorithmSignedCurve25519)
	}
	answer["device_unused_fallback_key_types"] = unused
	return len(c.inbox)+len(changed) > 0
}
