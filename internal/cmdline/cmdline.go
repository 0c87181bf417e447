// Package cmdline says which parts of a command line may be shown.
//
// Only a program knows what its arguments mean, and any word can be a password. So every value is private
// but for those that say what runs and where: the names of options, the package or script, paths and addresses.
package cmdline

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Argument is one argument, cut where its private part starts. Either part may be empty.
type Argument struct{ Public, Private string }

// forms are compiled on first use, to keep them out of every start.
var forms = sync.OnceValue(func() (f struct{ option, named, value, module, image, variable *regexp.Regexp }) {
	f.option = regexp.MustCompile(`^(?:--[a-zA-Z\d.-]*|-[a-zA-Z]{0,3})$`)
	f.named = regexp.MustCompile(`^(?:--?[\w.-]+=|[A-Z][A-Z\d]*_\w+=|-[a-zA-Z])`)
	f.value = regexp.MustCompile(`^(?:` + strings.Join([]string{
		`(?:~|\.\.?|\$\{\w+\})?/.*`, `~|\.\.?`, // a path
		`[a-z][\w+.:-]*://\S*`,               // an address
		`@[\w.-]+/[\w.@^~-]+`,                // a package with a scope
		`[\w./-]+\.(?:[cm]?js|ts|py|jar|sh)`, // a script
		`\d+:\d+`, `\{\w+\}`, `true|false`,   // two ports, a slot such as {prompt}, a switch
	}, "|") + `)$`)
	f.module = regexp.MustCompile(`^[\w@][\w./:@=^~+\[\]-]*$`)
	f.image = regexp.MustCompile(`^[a-z\d.:-]+/[\w./:@-]+$`)
	f.variable = regexp.MustCompile(`^[A-Z][A-Z\d_]*$`)
	return f
})

// Split cuts each of a program's arguments.
func Split(program string, args []string) []Argument {
	name := strings.TrimRight(path.Base(program), "0123456789.") // as in python3.12
	runsImage := name == "docker" || name == "podman"
	runsModule := slices.Contains([]string{"npx", "npm", "pnpm", "yarn", "bun", "bunx", "deno", "node", "uv", "uvx", "pipx", "python", "go"}, name)
	launches := runsImage || runsModule
	split := make([]Argument, len(args))
	for i, arg := range args {
		isVerb := launches && slices.Contains([]string{"run", "exec", "dlx", "tool"}, arg)
		split[i] = Argument{Public: arg}
		switch {
		case isVerb, forms().option.MatchString(arg):
		case runsImage && i > 0 && (args[i-1] == "-e" || args[i-1] == "--env") && forms().variable.MatchString(arg):
		case runsImage && forms().image.MatchString(arg):
			runsImage = false
		case runsModule && forms().module.MatchString(arg):
			runsModule = false
		default:
			split[i] = cut(arg)
			runsModule = runsModule && strings.HasPrefix(arg, "-") // a path or a variable has named what runs
		}
	}
	return split
}

// cut judges an argument by itself.
func cut(arg string) Argument {
	name := forms().named.FindString(arg)
	if value := arg[len(name):]; !forms().value.MatchString(value) {
		return Argument{Public: name, Private: value}
	}
	return Argument{Public: arg}
}
