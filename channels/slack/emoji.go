package slack

import (
	"fmt"
	"strconv"
	"strings"
)

// commonEmoji pairs the usual reactions with Slack's names for them. An emoji's first name is the one to send.
const commonEmoji = `👍=+1 👍=thumbsup 👎=-1 👎=thumbsdown 👌=ok_hand 👏=clap 🙌=raised_hands 🙏=pray 👋=wave 💪=muscle
🤝=handshake 🤞=crossed_fingers ✌️=v ☝️=point_up 👆=point_up_2 👇=point_down ✍️=writing_hand 🫡=saluting_face
🤷=shrug 🤦=face_palm 👀=eyes 🧠=brain ❤️=heart 💙=blue_heart 💚=green_heart 💛=yellow_heart 💜=purple_heart
💔=broken_heart 💯=100 🔥=fire ✨=sparkles ⭐=star 🌟=star2 ⚡=zap 💥=boom 🎉=tada 🎊=confetti_ball 🎂=birthday
🎁=gift 🏆=trophy 🚀=rocket 🎯=dart ✅=white_check_mark ✔️=heavy_check_mark ☑️=ballot_box_with_check ❌=x
⛔=no_entry 🚫=no_entry_sign ⚠️=warning 🚨=rotating_light 🚧=construction ❓=question ❗=exclamation
➕=heavy_plus_sign ➖=heavy_minus_sign 🆗=ok 🔴=red_circle 🟡=large_yellow_circle 🟢=large_green_circle
😀=grinning 😃=smiley 😄=smile 😁=grin 😆=laughing 😅=sweat_smile 😂=joy 🤣=rolling_on_the_floor_laughing
🙂=slightly_smiling_face 🙃=upside_down_face 😉=wink 😊=blush 😇=innocent 😍=heart_eyes 🤩=star-struck
🥰=smiling_face_with_3_hearts 😘=kissing_heart 😋=yum 🤗=hugging_face 🤔=thinking_face 😐=neutral_face
🙄=face_with_rolling_eyes 😬=grimacing 😴=sleeping 🤯=exploding_head 🥳=partying_face 😎=sunglasses 🤓=nerd_face
😕=confused 😮=open_mouth 😳=flushed 😢=cry 😭=sob 😱=scream 😞=disappointed 😠=angry 😡=rage 💀=skull 💩=hankey
🙈=see_no_evil 🤖=robot_face 👻=ghost 🦉=owl 🐛=bug 💡=bulb 📝=memo 📌=pushpin 📅=date 🔍=mag 🔒=lock 🔔=bell
🔧=wrench 💬=speech_balloon ⏳=hourglass_flowing_sand ⌛=hourglass ⏰=alarm_clock ☕=coffee 🍕=pizza 🍻=beers ☀️=sunny`

const (
	// emojiStyle is the variation selector, which writers often leave out.
	emojiStyle = "\ufe0f"
	// Slack numbers the five skin tones from 2.
	skinToneSuffix = "::skin-tone-"
	lightestTone   = '\U0001F3FB'
	darkestTone    = '\U0001F3FF'
)

// emojiNamed gives the emoji that Slack has a name for, or else the name between colons.
func emojiNamed(name string) string {
	base, suffix, _ := strings.Cut(name, skinToneSuffix)
	for pair := range strings.FieldsSeq(commonEmoji) {
		emoji, known, _ := strings.Cut(pair, "=")
		if known != base {
			continue
		}
		tone, err := strconv.Atoi(suffix)
		if err != nil || tone < 2 || tone > 6 {
			return emoji
		}
		return strings.TrimSuffix(emoji, emojiStyle) + string(lightestTone+rune(tone-2))
	}
	return ":" + name + ":"
}

// nameOfEmoji is the inverse of emojiNamed.
func nameOfEmoji(emoji string) (name string, found bool) {
	if len(emoji) > 2 && strings.HasPrefix(emoji, ":") && strings.HasSuffix(emoji, ":") {
		return emoji[1 : len(emoji)-1], true
	}
	var base, suffix string
	for _, r := range strings.ReplaceAll(emoji, emojiStyle, "") {
		if r >= lightestTone && r <= darkestTone {
			suffix = fmt.Sprint(skinToneSuffix, int(r-lightestTone)+2)
		} else {
			base += string(r)
		}
	}
	for pair := range strings.FieldsSeq(commonEmoji) {
		known, name, _ := strings.Cut(pair, "=")
		if strings.TrimSuffix(known, emojiStyle) == base {
			return name + suffix, true
		}
	}
	return "", false
}
