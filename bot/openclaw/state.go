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

func (c *converter) readDatabase(file string) error {
	tables, err := c.query(file, "SELECT name FROM sqlite_master WHERE type = 'table'")
	if err != nil {
		return err
	}
	for _, row := range tables {
		table := row.get("name").raw()
		switch table {
		case "channel_pairing_allow_entries":
			pairings, err := c.query(file, "SELECT channel_key, account_id, entry FROM "+table)
			if err != nil {
				return err
			}
			c.state.pairings = pairings
		case "cron_jobs":
			jobs, err := c.jsonColumn(file, table, "job_json")
			if err != nil {
				return err
			}
			if len(jobs) > 0 {
				c.state.jobs = jobs
			}
		case "exec_approvals_config":
			approvals, err := c.jsonColumn(file, table, "raw_json")
			if err != nil {
				return err
			}
			if len(approvals) > 0 {
				c.state.approvals = approvals[0]
			}
		}
	}
	return nil
}

// query uses the sqlite3 program, since a library would be in every gateway for one command's sake.
func (c *converter) query(file, sql string) ([]*setting, error) {
	out, err := exec.Command("sqlite3", "-init", os.DevNull, "-readonly", "-batch", "-json", file, sql).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, fmt.Errorf("sqlite3: %s", bytes.TrimSpace(exit.Stderr))
	}
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(out)) == 0 {
		return nil, nil
	}
	rows, err := parseJSON5(file, string(out))
	if err != nil {
		return nil, err
	}
	return c.settingOf(file, rows).list(), nil
}

// jsonColumn reads a column that holds a JSON document in each row.
func (c *converter) jsonColumn(file, table, column string) ([]*setting, error) {
	rows, err := c.query(file, "SELECT "+column+" FROM "+table)
	if err != nil {
		return nil, err
	}
	var documents []*setting
	for _, row := range rows {
		value, err := parseJSON5(file, row.get(column).raw())
		if err != nil {
			return nil, err
		}
		documents = append(documents, c.settingOf(table, value))
	}
	return documents, nil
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
