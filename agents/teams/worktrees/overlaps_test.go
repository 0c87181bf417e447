package worktrees_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"roost/agents/teams/worktrees"
)

func TestOverlapsAreGraded(t *testing.T) {
	t.Parallel()
	team := newTeam(t, newRepository(t, project+`; printf '\0' >logo`), "ann", "bob")
	for _, c := range [][3]string{
		{`sed -i '3,6s/$/a/;20s/$/a/' app/main.go`, `sed -i '5,9s/$/b/;20d' app/main.go`, "[{[ann bob] app/main.go high 5-6, 20}]"},
		{`sed -i 3d app/main.go`, `sed -i 20d app/main.go`, "[{[ann bob] app/main.go medium }]"},
		{`chmod +x app/main.go`, `sed -i 20d app/main.go`, "[{[ann bob] app/main.go medium }]"},
		{`rm app/main.go`, `sed -i 20d app/main.go`, "[{[ann bob] app/main.go high }]"},
		{`echo a >>logo`, `echo b >>logo`, "[{[ann bob] logo high }]"},
		{`touch app/a; echo a >new`, `touch app/b; echo b >new`, "[{[ann bob] new high } {[ann bob] app low }]"},
		{`touch app/a x.log`, `touch docs/b x.log`, "[]"},
	} {
		const reset = "git checkout -q .; git clean -qfx; "
		team.as("ann", reset+c[0])
		before := team.as("bob", reset+c[1]+"; git status --short")
		equal(t, team.overlaps(), c[2])
		equal(t, team.as("bob", "git status --short"), before)
	}
}

func TestMergedWorkIsNoOverlap(t *testing.T) {
	t.Parallel()
	team := newTeam(t, newRepository(t, project), "ann", "bob", "cy", "di")
	team.commits("ann", `sed -i 's/^3$/ann/' app/main.go; echo ann >app/ann`)
	team.commits("bob", `sed -i 's/^20$/bob/' app/main.go; echo bob >app/bob`)
	equal(t, team.brings("cy", "ann", "bob")+team.brings("di", "bob", "ann"), "")
	team.as("cy", `sed -i 's/^ann$/cy/' app/main.go; echo cy >app/ann`)
	equal(t, team.overlaps(), "[{[ann bob] app/main.go medium }]")
	team.as("di", `sed -i 's/^ann$/di/' app/main.go`)
	equal(t, team.overlaps(), "[{[cy di] app/main.go high 3} {[ann bob] app/main.go medium }]")
}

func TestHighIsWhatGitCannotMerge(t *testing.T) {
	t.Parallel()
	team, random := newTeam(t, newRepository(t, `for i in $(seq 100); do seq 8 >$i; done`), "ann", "bob"), rand.New(rand.NewPCG(1, 2))
	for _, member := range team.members {
		var script string
		for file := range 100 {
			first := 1 + random.IntN(7)
			edit := []string{"%d,%dc", "%d,%da", "%d,%di"}[random.IntN(3)]
			script += fmt.Sprintf("sed -i '"+edit+" %s' %d\n", first, first+random.IntN(2), member, file+1)
		}
		team.as(member, script)
	}
	overlaps, err := team.Overlaps(t.Context(), team.members)
	must(t, err)
	var high []string
	for _, overlap := range overlaps {
		if overlap.Grade == worktrees.High {
			high = append(high, overlap.Path)
		}
	}
	equal(t, team.merge(), "[ann] [{bob ["+strings.Join(high, " ")+"]}]")
}

func BenchmarkOverlaps(b *testing.B) {
	team := newTeam(b, newRepository(b, `for d in $(seq 100); do mkdir $d; seq ${d}00001 ${d}10000 | split -l 200 - $d/; done`),
		strings.Split("a b c d e f g h i j", " ")...)
	for i, member := range team.members {
		team.commits(member, fmt.Sprintf(`sed -i '%ds/$/%s/' 1/a?`, 1+i*9, member))
	}
	measure := func(b *testing.B) {
		for b.Loop() {
			_, err := team.Overlaps(b.Context(), team.members)
			must(b, err)
		}
	}
	b.Run("committed", measure)
	for _, member := range team.members {
		team.as(member, fmt.Sprintf(`sed -i '5s/$/%s/' 2/a[a-j]; echo new >3/%[1]s.go`, member))
	}
	b.Run("uncommitted", measure)
}
