package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"roost/agents/model/modeltest"
	"roost/agents/picture/picturetest"
	"roost/bot/admin"
	"roost/channels"
	"roost/channels/channeltest"
)

const png = picturetest.Dot + "pixels"

// onePagePDF is the smallest PDF that shows a line of text.
func onePagePDF(line string) []byte {
	stream := fmt.Sprintf("BT /F1 12 Tf 72 720 Td (%s) Tj ET", line)
	file, index := []byte("%PDF-1.4\n"), "xref\n0 6\n0000000000 65535 f \n"
	for i, object := range []string{
		"<< /Type /Catalog /Pages 2 0 R >>",
		"<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
		"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents 4 0 R /Resources << /Font << /F1 5 0 R >> >> >>",
		fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(stream), stream),
		"<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
	} {
		index += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "%strailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", index, len(file))
}

func (p platform) send(caption string, files ...channeltest.File) string {
	p.Helper()
	return p.exchange(p.Service, channeltest.Utterance{From: ana, Text: caption, Files: files}).Text
}

func TestPhotosDocumentsAndVoiceReachTheModel(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		p.send("an album", channeltest.File{Name: "a.png", Kind: channels.Image, Content: []byte(png + "A")},
			channeltest.File{Name: "b.png", Kind: channels.Image, Content: []byte(png + "B")})
		if images := p.asked("an album")[0].Last().Images; !slices.Equal(images, []string{png + "A", png + "B"}) {
			t.Errorf("the model saw %q", images)
		}
		p.contains(p.send("", channeltest.File{Name: "../notes.txt", Content: []byte("\xff\xfeh\x00i\x00!\x00")}), "hi!")
		p.contains(p.send("", channeltest.File{Name: "bill.pdf", Content: onePagePDF("Total 42 euros")}), "Total 42 euros")
		p.contains(p.send("", channeltest.File{Name: "voice.ogg", Kind: channels.Voice, Content: []byte("OggS\x00says:buy milk")}), "buy milk")
		p.contains(p.exchange(p.Service, channeltest.Utterance{From: ana, Text: "/new", ForwardedFrom: "Sam"}).Text, "Forwarded from", "/new")

		private, _ := filepath.Glob(p.home + "/private/main/for.person.ana/attachments/*")
		shared, _ := filepath.Glob(p.home + "/workspaces/main/*")
		if len(private) != 5 || len(shared) != 0 {
			t.Fatalf("saved %v and %v", private, shared)
		}
		bill := private[slices.IndexFunc(private, func(name string) bool { return strings.HasSuffix(name, ".pdf") })]
		p.contains(p.ask(ana, call("read", "path", bill)).Text, "Total 42 euros")
		p.contains(p.ask(ben, call("read", "path", bill)).Text, "outside your folders")
	})
}

func TestClaudeSeesThePagesOfAScan(t *testing.T) {
	w := newWorld(t, `models: {providers: {relay: {baseUrl: "${MODEL}", api: anthropic-messages}}}`,
		"agents: {defaults: {model: relay/claude-sonnet-5-5}}").start()
	scan := onePagePDF("")
	w.exchange(w.tg, channeltest.Utterance{From: ana, Text: "what is owed?", Files: []channeltest.File{{Name: "bill.pdf", Content: scan}}})
	if seen := w.asked("what is owed?")[0].Last().Images; !slices.Equal(seen, []string{string(scan)}) {
		t.Errorf("the model saw %q", seen)
	}
}

func TestWhatCannotBeReadGetsASentence(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		for want, file := range map[string]channeltest.File{
			"larger than 20 MiB":       {Name: "huge.txt", Content: bytes.Repeat([]byte("x"), 20<<20+1)},
			"would not hand it over":   {Name: "gone.txt", Content: []byte("x"), Gone: true},
			"only saved it":            {Name: "app.bin", Content: []byte{0, 1, 2}},
			"damaged":                  {Name: "bad.pdf", Content: []byte("%PDF-1.4 and no more")},
			"could not be transcribed": {Name: "voice.ogg", Kind: channels.Voice, Content: []byte("OggS\x00")},
		} {
			p.contains(p.send("", file), want)
		}
		if calls := len(p.model.Requests()); calls != 0 {
			t.Errorf("%d model calls", calls)
		}
		p.contains(p.send("a caption", channeltest.File{Name: "app.bin", Content: []byte{0}}), "can't read")
		p.heard("a caption")
	})
}

func TestAModelThatRefusesImagesGoesByTheWords(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(func(r modeltest.Request) modeltest.Reply {
		if strings.Contains(r.Body, "image_url") {
			return modeltest.Reply{Status: http.StatusBadRequest}
		}
		return obey(r)
	})
	photo := channeltest.File{Name: "a.png", Kind: channels.Image, Content: []byte(png)}
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ana, Text: "look", Files: []channeltest.File{photo}}).Text, "cannot see")
	w.heard("look")
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ana, Location: &channels.Location{Latitude: 38.7, Longitude: -9.1}}).Text, "38.700000, -9.100000")
	if calls := len(w.model.Requests()); calls != 3 {
		t.Errorf("%d model calls, want 3", calls)
	}
}

func TestAFileIsSentDurablyAsItWas(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		p.write("workspaces/main/report.txt", "as it was")
		p.FailSends(channeltest.Fault{Kind: channeltest.RateLimit, RetryAfter: time.Hour})
		p.Say(channeltest.Utterance{From: ana, Text: call("message", "files", []string{"report.txt"})})
		p.log.await(t, "will be sent again", 1)
		p.write("workspaces/main/report.txt", "changed since")
		p.stop(syscall.SIGKILL)
		p.start()
		p.heard("results: Sent")
		if uploads := p.Transcript().Now().Uploads(); len(uploads) != 1 || string(uploads[0].File.Content) != "as it was" {
			t.Errorf("uploads: %+v", uploads)
		}
	})
}

func TestMessagesGoOnlyToConfiguredDestinations(t *testing.T) {
	w := newWorld(t, `agents: {defaults: {model: local/echo, destinations: {ben: {channel: telegram, peer: {kind: direct, id: 700000002}}}}}`).start()
	w.contains(w.ask(ana, call("message", "to", "700000003", "text", "x")+call("message", "files", []string{"../../roost.yaml"})), "not one of your destinations", "outside")
	w.ask(ana, call("message", "to", "ben", "text", "DINNER at eight"))
	if post := w.heard("DINNER"); post.Chat != channels.ChatID(ben) {
		t.Errorf("it went to %s", post.Chat)
	}
	w.ask(ben, "make it nine")
	w.contains(w.asked("make it nine")[0].Body, "DINNER at eight")
}

func TestAReplyToAPhotoShowsItToTheModel(t *testing.T) {
	onEveryPlatform(t, unpaced, nil, func(t *testing.T, p platform) {
		_, photo := p.Say(channeltest.Utterance{From: ben, Group: p.room, Files: []channeltest.File{{Name: "a.png", Kind: channels.Image, Content: []byte(png)}}})
		p.exchange(p.Service, channeltest.Utterance{From: ana, Group: p.room, Mention: true, Quotes: photo, Text: "what is this?"})
		if images := p.asked("what is this?")[0].Last().Images; !slices.Equal(images, []string{png}) {
			t.Errorf("the model saw %q", images)
		}
	})
}

func TestAnAlbumInReplyToAPhotoHasThatPhotoOnce(t *testing.T) {
	w := newWorld(t).start()
	photo := func(mark string) channeltest.File {
		return channeltest.File{Name: "a.png", Kind: channels.Image, Content: []byte(png + mark)}
	}
	_, first := w.tg.Say(channeltest.Utterance{From: ben, Group: family, Files: []channeltest.File{photo("A")}})
	w.exchange(w.tg, channeltest.Utterance{From: ana, Group: family, Mention: true, Quotes: first, Text: "compare", Files: []channeltest.File{photo("B"), photo("C")}})
	if images := w.asked("compare")[0].Last().Images; !slices.Equal(slices.Sorted(slices.Values(images)), []string{png + "A", png + "B", png + "C"}) {
		t.Errorf("the model saw %q", images)
	}
}

func TestFilesAreKnownByMoreThanTheirFirstBytes(t *testing.T) {
	w := newWorld(t).start()
	for want, file := range map[string]channeltest.File{
		"BMI,weight": {Name: "health.csv", Content: []byte("BMI,weight\n22,70\n")},
		"ID3,title":  {Name: "tags.csv", Content: []byte("ID3,title\n1,owls\n")},
		"buy milk":   {Name: "PTT-0001.opus", Content: []byte("OggS\x00says:buy milk")},
		"ring Sam":   {Name: "Memo.M4A", Content: []byte("\x00\x00\x00\x14ftypM4A \x00\x00\x00\x00mp42says:ring Sam")},
	} {
		w.contains(w.exchange(w.tg, channeltest.Utterance{From: ana, Files: []channeltest.File{file}}).Text, "echo", want)
	}
}

func TestAVoiceNoteIsNotSwallowedByASubAgentsQuestion(t *testing.T) {
	w := newWorld(t).start()
	w.model.Script(askWhichCity)
	w.ask(ana, spawn("book a hotel"))
	voice := channeltest.File{Name: "voice.ogg", Kind: channels.Voice, Content: []byte("OggS\x00says:near the river")}
	w.contains(w.exchange(w.tg, channeltest.Utterance{From: ana, Files: []channeltest.File{voice}}).Text, "written answer")
	w.say(ana, "Porto")
	w.heard("near the river")
	w.contains(w.prompts(), "echo: Porto")
}

func TestEachOfSeveralUnreadableMessagesIsNamed(t *testing.T) {
	w := newWorld(t).start()
	release := w.stalling()
	w.say(ana, "slow")
	w.previewed("half-written") // or the next messages would join this turn
	for _, n := range []string{"one.bin", "two.bin"} {
		w.tg.Say(channeltest.Utterance{From: ana, Files: []channeltest.File{{Name: n, Content: []byte{0, 1}}}})
	}
	w.until("both wait", func() bool { return roostJSON[admin.Status](w, "status").Items == 3 })
	release()
	w.postsOnce("one.bin", "two.bin")
}
