//go:build !storetwice

package store

const alwaysTwice = false
