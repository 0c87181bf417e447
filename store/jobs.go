package store

// Firing is what a Job item carries beside its text.
type Firing struct{}
