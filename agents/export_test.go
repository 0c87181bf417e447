package agents

// SkipStartupGrace lets quarantined turns run at once.
func (r *Runner) SkipStartupGrace() { r.started = r.started.Add(-startupGrace) }
