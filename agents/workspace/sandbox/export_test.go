package sandbox

import "context"

// RunAsOn uses no more of Landlock than a given version has, as an older kernel would.
func RunAsOn(ctx context.Context, version int, command Command) (Output, error) {
	have, err := landlockVersion()
	if err != nil {
		return Output{}, err
	}
	return run(ctx, command, min(have, abi(version)))
}
