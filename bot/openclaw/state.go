package openclaw

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"roost/channels"
)

// state is what OpenClaw keeps outside its config: in JSON files, or in SQLite in later releases.
type state struct {
	// pairings has rows of channel_key, account_id and entry.
	pairings  []*setting
	jobs      []*setting
	approvals *setting
	// unread is set if there is a database that could not be read.
	unread bool
}

func (c *converter) readState() {
	c.state.jobs = c.stateFile(cmp.Or(c.root.get("cron.store").text(), "cron/jobs.json")).get("jobs").list()
	c.state.approvals = c.stateFile("exec-approvals.json")

	const name = "state/openclaw.sqlite"
	database := filepath.Join(c.dir, name)
	if !exists(database) {
		return
	}
	if err := c.readDatabase(database); err != nil {
		c.state.unread = true
		c.omit(name, fmt.Sprintf("its paired senders, jobs and command approvals were not read (%v); install sqlite3 to import them", err))
	}
}

// stateFile reads a JSON file, if it is there.
func (c *converter) stateFile(name string) *setting {
	file := c.locate(name)
	if !exists(file) {
		return nil
	}
	value, err := readJSON5(file)
	if err != nil {
		c.faults = append(c.faults, err)
	}
	return c.settingOf(name, value)
}

// readDatabase uses the sqlite3 program, since a library would be in every gateway for one command's sake.
func (c *converter) readDatabase(file string) error {
	query := func(sql string) ([]*setting, error) {
		out, err := exec.Command("sqlite3", "-init", os.DevNull, "-readonly", "-batch", "-json", file, sql).Output()
		if failure, ok := errors.AsType[*exec.ExitError](err); ok {
			err = fmt.Errorf("sqlite3: %s", bytes.TrimSpace(failure.Stderr))
		}
		if err != nil || len(bytes.TrimSpace(out)) == 0 {
			return nil, err
		}
		rows, err := parseJSON5(file, string(out))
		return c.settingOf(file, rows).list(), err
	}
	documents := func(table, column string) (found []*setting, err error) {
		rows, err := query("SELECT " + column + " FROM " + table)
		for i := 0; i < len(rows) && err == nil; i++ {
			var value any
			value, err = parseJSON5(file, rows[i].get(column).raw())
			found = append(found, c.settingOf(table, value))
		}
		return found, err
	}

	tables, err := query("SELECT name FROM sqlite_master WHERE type = 'table'")
	for i := 0; i < len(tables) && err == nil; i++ {
		var found []*setting
		switch table := tables[i].get("name").raw(); table {
		case "channel_pairing_allow_entries":
			c.state.pairings, err = query("SELECT channel_key, account_id, entry FROM " + table)
		case "cron_jobs":
			if found, err = documents(table, "job_json"); len(found) > 0 {
				c.state.jobs = found
			}
		case "exec_approvals_config":
			if found, err = documents(table, "raw_json"); len(found) > 0 {
				c.state.approvals = found[0]
			}
		}
	}
	return err
}

// pairedWith lists the senders that were approved for an account.
func (c *converter) pairedWith(account channels.Account) (entries []*setting) {
	for _, row := range c.state.pairings {
		if row.get("channel_key").raw() == string(account.Platform) && row.get("account_id").raw() == string(account.ID) {
			entries = append(entries, row.get("entry"))
		}
	}
	if len(c.state.pairings) > 0 { // the files are then out of date
		return entries
	}
	entries = c.stateFile(fmt.Sprintf("credentials/%s-%s-allowFrom.json", account.Platform, account.ID)).get("allowFrom").list()
	if account.ID == defaultAccount {
		entries = append(entries, c.stateFile(fmt.Sprintf("credentials/%s-allowFrom.json", account.Platform)).get("allowFrom").list()...)
	}
	return entries
}
