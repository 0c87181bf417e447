package chromium

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// MaxScreenshotHeight is in pixels.
const MaxScreenshotHeight = 4000

type point struct{ x, y float64 }

// onElement runs a step on the document that holds an element.
func (t *Tab) onElement(ref Ref, step func(document) error) error {
	top, err := t.top()
	if err != nil {
		return err
	}
	d, err := t.documentOf(ref)
	if err != nil {
		return err
	}
	if d.page != top {
		return fmt.Errorf("element %d is in the window behind this one: go back first", ref)
	}
	err = step(d)
	if _, refused := errors.AsType[*protocolError](err); refused {
		return staleRef(ref)
	}
	return err
}

// locate scrolls an element into view, and finds the point of the screen at which a person would click it.
func (d document) locate(ctx context.Context, ref Ref) (point, error) {
	element, err := d.invoke(ctx, false, "reveal", ref)
	if err != nil {
		return point{}, err
	}
	// The script knows only its own frame's coordinates.
	var boxes struct{ Quads [][8]float64 }
	if err := d.page.call(ctx, "DOM.getContentQuads", params{"objectId": element.ObjectID}, &boxes); err != nil {
		return point{}, err
	}
	for _, q := range boxes.Quads {
		if q[0] != q[4] && q[1] != q[5] {
			return point{(q[0] + q[4]) / 2, (q[1] + q[5]) / 2}, nil
		}
	}
	return point{}, fmt.Errorf("element %d is not visible", ref)
}

// Click clicks an element with the mouse.
func (t *Tab) Click(ctx context.Context, ref Ref) error {
	return t.onElement(ref, func(d document) error {
		at, err := d.locate(ctx, ref)
		if err != nil {
			return err
		}
		return d.page.input(ctx, "Input.dispatchMouseEvent",
			params{"type": "mouseMoved", "x": at.x, "y": at.y},
			params{"type": "mousePressed", "x": at.x, "y": at.y, "button": "left", "clickCount": 1},
			params{"type": "mouseReleased", "x": at.x, "y": at.y, "button": "left", "clickCount": 1})
	})
}

// Hover moves the mouse over an element.
func (t *Tab) Hover(ctx context.Context, ref Ref) error {
	return t.onElement(ref, func(d document) error {
		at, err := d.locate(ctx, ref)
		if err != nil {
			return err
		}
		return d.page.input(ctx, "Input.dispatchMouseEvent", params{"type": "mouseMoved", "x": at.x, "y": at.y})
	})
}

// input sends events of the mouse or the keyboard. A page may answer one by closing itself.
func (p *page) input(ctx context.Context, method string, events ...params) error {
	for _, e := range events {
		err := p.call(ctx, method, e, nil)
		if errors.Is(err, errPageClosed) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Type replaces what a field holds. It also sets a list or a check box.
func (t *Tab) Type(ctx context.Context, ref Ref, text string) error {
	return t.onElement(ref, func(d document) error {
		if d.address == nil {
			return errors.New("this page belongs to no site, so nothing can be typed into it")
		}
		var isCredential bool
		if err := d.get(ctx, &isCredential, "takesCredential", ref); err != nil {
			return err
		}
		if isCredential {
			t.noteSignIn(d)
		}
		// The script focuses and inserts in one step. Keystrokes would go to any frame that took the focus meanwhile.
		var typed bool
		if err := d.get(ctx, &typed, "fill", ref, text); err != nil || !typed {
			return err
		}
		return t.Press(ctx, "End") // for pages that watch the keys, and not the field
	})
}

// Choose picks one of a list's options. The page does not learn the text that it was picked by.
func (t *Tab) Choose(ctx context.Context, ref Ref, option string) error {
	return t.onElement(ref, func(d document) error {
		_, err := d.invoke(ctx, true, "choose", ref, option)
		return err
	})
}

// Focus gives an element the keyboard.
func (t *Tab) Focus(ctx context.Context, ref Ref) error {
	return t.onElement(ref, func(d document) error {
		_, err := d.invoke(ctx, true, "focus", ref)
		return err
	})
}

// Press presses a key that has a name. Letters are for Type, whose caller knows that they carry data.
func (t *Tab) Press(ctx context.Context, name string) error {
	p, err := t.top()
	if err != nil {
		return err
	}
	keys := []struct {
		name, key, text string
		code            int
	}{
		{"Enter", "Enter", "\r", 13}, {"Escape", "Escape", "", 27}, {"Tab", "Tab", "", 9}, {"Space", " ", " ", 32},
		{"Backspace", "Backspace", "", 8}, {"Delete", "Delete", "", 46}, {"Home", "Home", "", 36}, {"End", "End", "", 35},
		{"ArrowLeft", "ArrowLeft", "", 37}, {"ArrowUp", "ArrowUp", "", 38}, {"ArrowRight", "ArrowRight", "", 39}, {"ArrowDown", "ArrowDown", "", 40},
	}
	var names []string
	for _, k := range keys {
		if strings.EqualFold(k.name, name) {
			return p.input(ctx, "Input.dispatchKeyEvent",
				params{"type": "keyDown", "key": k.key, "code": k.name, "windowsVirtualKeyCode": k.code, "text": k.text},
				params{"type": "keyUp", "key": k.key, "code": k.name, "windowsVirtualKeyCode": k.code})
		}
		names = append(names, k.name)
	}
	return fmt.Errorf("give one of these keys as text: %s", strings.Join(names, ", "))
}

// Direction is where to scroll: up, down, top or bottom.
type Direction string

// Scroll moves the page or, with a ref, the part of it that holds that element.
func (t *Tab) Scroll(ctx context.Context, ref Ref, to Direction) error {
	scroll := func(d document) error {
		_, err := d.invoke(ctx, true, "scroll", ref, to)
		return err
	}
	if ref != 0 {
		return t.onElement(ref, scroll)
	}
	return t.onPage(ctx, scroll)
}

// Save downloads the file that the page is showing.
func (t *Tab) Save(ctx context.Context) error {
	return t.onPage(ctx, func(d document) error {
		_, err := d.invoke(ctx, true, "save")
		return err
	})
}

func (t *Tab) onPage(ctx context.Context, step func(document) error) error {
	p, err := t.top()
	if err != nil {
		return err
	}
	d, err := p.enter(ctx, p.id)
	if err != nil {
		return err
	}
	return step(d)
}

// Screenshot is a JPEG of the screen, or of the whole page. cut reports a page that is taller than MaxScreenshotHeight.
func (t *Tab) Screenshot(ctx context.Context, wholePage bool) (jpeg []byte, cut bool, err error) {
	p, err := t.top()
	if err != nil {
		return nil, false, err
	}
	args := params{"format": "jpeg", "quality": 85}
	if wholePage {
		var metrics struct{ CSSContentSize struct{ Height float64 } }
		if err := p.call(ctx, "Page.getLayoutMetrics", nil, &metrics); err != nil {
			return nil, false, err
		}
		height := metrics.CSSContentSize.Height
		cut = height > MaxScreenshotHeight
		args["captureBeyondViewport"] = true
		args["clip"] = params{"x": 0, "y": 0, "width": screenWidth, "height": min(height, MaxScreenshotHeight), "scale": 1}
	}
	var shot struct{ Data []byte }
	err = p.call(ctx, "Page.captureScreenshot", args, &shot)
	return shot.Data, cut, err
}
