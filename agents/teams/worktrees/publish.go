package worktrees

import "strings"

// published gives a branch's tip in the user's repository, or "", and the folder where it is checked out, if any.
func (s session) published(ref string) (tip, checkout string, err error) {
	out, err := s.user.run("for-each-ref", "--format=%(objectname) %(worktreepath)", ref)
	tip, checkout, _ = strings.Cut(out, " ")
	return tip, checkout, err
}

// publish moves a branch of the user's repository to a commit of the store.
// Git refuses if the branch is checked out, or would lose commits and the commit does not begin with "+".
func (s session) publish(commit, ref string) error {
	return s.user.do("fetch", "--no-tags", "--no-prune", "--no-write-fetch-head", "--no-recurse-submodules", s.storeDir(), commit+":"+ref)
}

// publishMember updates the user's copy of a member's branch, unless the user has taken it over
// by checking it out or committing to it.
func (s session) publishMember(member, commit string) error {
	tip, checkout, err := s.published(s.ref(member))
	if err != nil || tip == commit || checkout != "" {
		return err
	}
	if tip != "" {
		visited, err := s.of(member).run("rev-list", "--walk-reflogs", "HEAD")
		if err != nil {
			return err
		}
		if !strings.Contains(visited, tip) { // the tip is the user's own commit
			return nil
		}
	}
	return s.publish("+"+commit, s.ref(member))
}

// withdraw deletes a branch of the user's repository, unless it is checked out.
func (s session) withdraw(ref string) error {
	tip, checkout, err := s.published(ref)
	if err != nil || tip == "" || checkout != "" {
		return err
	}
	return s.user.do("update-ref", "-d", ref, tip)
}
