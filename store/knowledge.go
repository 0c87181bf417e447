package store

import (
	"path"
	"strings"
	"time"

	"roost/config"
	"roost/store/fulltext"
)

var (
	documentsTable = table[indexedDocument]{rows{name: "documents"}}         // key: agent, name
	passagesTable  = table[Passage]{rows{name: "passages", ascending: true}} // key: id
)

func knowledgeTables() []declaration {
	retention := kept("a document is dropped when its file is gone")
	erasure := notErased("it mirrors files that the operator put there")
	return []declaration{
		{table: documentsTable, retention: retention, erasure: erasure},
		{table: passagesTable, retention: retention, erasure: erasure},
	}
}

// PassagesPerStep is how many passages one step of indexing adds or drops. Every other write waits for a step, so it is short.
const PassagesPerStep = 48

// Document is a file of an agent's knowledge, as it was when it was indexed.
type Document struct {
	Name string `json:"name"`
	// Version differs whenever the file has changed.
	Version string `json:"version"`
	// Skipped says why it has no passages, or what part of it has none.
	Skipped string `json:"skipped,omitempty"`
	// Unfinished is when it was last worked on, if its passages are not yet those of its version.
	Unfinished time.Time `json:"unfinished,omitzero"`
}

// Passage is a part of a document, small enough to be a search result.
type Passage struct {
	Document string `json:"document"`
	Offset   int    `json:"offset"`
	Text     string `json:"text"`
}

// indexed includes the file's name, which often says what the text leaves unsaid.
func (p Passage) indexed(id Seq) fulltext.Text {
	return textOf(id, strings.TrimSuffix(p.Document, path.Ext(p.Document))+"\n"+p.Text)
}

type indexedDocument struct {
	Document
	Passages []Seq `json:"passages,omitempty"`
}

func knowledgeCorpus(agent config.AgentID) corpus { return corpusOf("knowledge", string(agent)) }

// Documents lists an agent's documents by name.
func (tx *Tx) Documents(agent config.AgentID) (map[string]Document, error) {
	documents := map[string]Document{}
	for _, indexed := range documentsTable.records(tx, under(keyOf(agent))) {
		documents[indexed.Name] = indexed.Document
	}
	return documents, tx.err
}

// IndexDocument takes one step towards a document having these passages in place of any others, and reports whether it is there.
// Steps may come from several callers, and may resume after a crash.
func (tx *Tx) IndexDocument(agent config.AgentID, document Document, passages []Passage) (done bool, err error) {
	k := keyOf(string(agent), document.Name)
	indexed, _, err := documentsTable.get(tx, k)
	if err != nil {
		return false, err
	}
	if indexed.Version != document.Version {
		gone, err := tx.DropDocument(agent, document.Name)
		if !gone || err != nil {
			return false, err
		}
		indexed = indexedDocument{Document: document}
	} else if indexed.Unfinished.IsZero() {
		return true, nil
	}

	left := passages[min(len(indexed.Passages), len(passages)):]
	var entries []fulltext.Text
	for _, passage := range left[:min(len(left), PassagesPerStep)] {
		id, err := tx.NextSeq()
		if err != nil {
			return false, err
		}
		if err := passagesTable.put(tx, idKey(id), passage); err != nil {
			return false, err
		}
		indexed.Passages = append(indexed.Passages, id)
		entries = append(entries, passage.indexed(id))
	}
	done = len(left) <= PassagesPerStep
	indexed.Unfinished = time.Time{}
	if !done {
		indexed.Unfinished = tx.Now()
	}
	if err := documentsTable.put(tx, k, indexed); err != nil {
		return false, err
	}
	return done, knowledgeCorpus(agent).add(tx, entries...)
}

// DropDocument takes one step towards erasing a document and its passages, and reports whether they are gone.
func (tx *Tx) DropDocument(agent config.AgentID, name string) (gone bool, err error) {
	k := keyOf(string(agent), name)
	indexed, found, err := documentsTable.get(tx, k)
	if !found || err != nil {
		return err == nil, err
	}
	kept := max(len(indexed.Passages)-PassagesPerStep, 0)
	var entries []fulltext.Text
	for _, id := range indexed.Passages[kept:] {
		passage, _, err := passagesTable.get(tx, idKey(id))
		if err != nil {
			return false, err
		}
		if err := passagesTable.delete(tx, idKey(id)); err != nil {
			return false, err
		}
		entries = append(entries, passage.indexed(id))
	}
	if kept == 0 {
		err = documentsTable.delete(tx, k)
	} else { // without a version, since the rest is no version's whole text
		err = documentsTable.put(tx, k, indexedDocument{Document{Name: name, Unfinished: tx.Now()}, indexed.Passages[:kept]})
	}
	if err != nil {
		return false, err
	}
	return kept == 0, knowledgeCorpus(agent).remove(tx, entries...)
}

// SearchKnowledge lists up to limit of an agent's passages that match a query, best first.
func (tx *Tx) SearchKnowledge(agent config.AgentID, query string, limit int) ([]Passage, error) {
	ids, err := searchCorpora(tx, []corpus{knowledgeCorpus(agent)}, query, limit)
	if err != nil {
		return nil, err
	}
	return passagesTable.each(tx, ids)
}
