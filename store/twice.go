//go:build storetwice

package store

// alwaysTwice is set by the build tag storetwice, so that the end-to-end tests can run the whole program with Options.RunTwice.
const alwaysTwice = true
