package agents

import (
	"fmt"
	"net/netip"
	"net/url"
	"time"

	"roost/channels"
	"roost/config"
	"roost/store"
)

// unpricedQuiet is how long the owners hear no more about a model that has no price.
const unpricedQuiet = 365 * 24 * time.Hour

// warnOfUnpriced tells the owners, once for each model, of spending that no cap in dollars can see.
func (w spendingWarnings) warnOfUnpriced(tx *store.Tx) error {
	if w.turn.Run.Usage.UnpricedCalls() == 0 {
		return nil
	}
	models := w.config.Models
	for _, step := range w.turn.Run.Steps {
		provider, _ := step.Model.Split()
		if step.Model == "" || step.Failed || !mayCharge(models.Providers[provider]) || models.Priced(step.Model) {
			continue
		}
		first, err := tx.FirstNotice("unpriced "+string(step.Model), tx.Now(), unpricedQuiet)
		if err != nil {
			return err
		}
		if !first {
			continue
		}
		text := fmt.Sprintf("⚠️ The price of `%s` is unknown, so only the caps in tokens hold for it. "+
			"To count it in dollars, list it with a `cost` under `models.providers.%s.models`.", step.Model, provider)
		if err := w.tell(tx, store.Reply{Markdown: text, Tone: channels.Interim}); err != nil {
			return err
		}
	}
	return nil
}

// mayCharge is false for a server on this machine that does not stand for a hosted service.
func mayCharge(provider config.Provider) bool {
	if provider.Preset != "" {
		return true
	}
	address, err := url.Parse(provider.BaseURL)
	if err != nil {
		return true
	}
	ip, _ := netip.ParseAddr(address.Hostname()) // a name gives the zero address, which is not loopback
	return address.Hostname() != "localhost" && !ip.IsLoopback()
}
