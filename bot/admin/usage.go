package admin

import (
	"context"

	"roost/bot/access"
	"roost/bot/admin/usage"
	"roost/store"
)

// Usage is what everyone has spent.
type Usage struct {
	Store   *store.Store
	Current *access.Current
}

// Sum breaks the spending down.
func (u Usage) Sum(_ context.Context, q usage.Query) ([]usage.Row, error) {
	c := u.Current.Config()
	return store.Read(u.Store, func(tx *store.Tx) ([]usage.Row, error) { return q.Sum(tx, c, "") })
}

// Chart gives the spending day by day.
func (u Usage) Chart(_ context.Context, q usage.ChartQuery) (usage.Chart, error) {
	c := u.Current.Config()
	return store.Read(u.Store, func(tx *store.Tx) (usage.Chart, error) { return q.Chart(tx, c) })
}
