package store

import (
	"path"
	"strings"

	"roost/config"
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

// Document is a file of an agent's knowledge, as it was when it was indexed.
type Document struct {
	Name string `json:"name"`
	// Version differs whenever the file has changed.
	Version string `json:"version"`
	// Skipped is the reason why it has no passages, if it could not be read as text.
	Skipped string `json:"skipped,omitempty"`
}

// Passage is a part of a document, small enough to be a search result.
type Passage struct {
	Document string `json:"document"`
	Offset   int    `json:"offset"`
	Text     string `json:"text"`
}

// entry includes the file's name, which often says what the text leaves unsaid.
func (p Passage) entry(id Seq) entry {
	return entry{id, strings.TrimSuffix(p.Document, path.Ext(p.Document)) + "\n" + p.Text}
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

// PutDocument replaces a document and its passages, unless that very version is there.
func (tx *Tx) PutDocument(agent config.AgentID, document Document, passages []Passage) error {
	k := keyOf(string(agent), document.Name)
	stored, _, err := documentsTable.get(tx, k)
	if err != nil || stored.Document == document {
		return err
	}
	if err := tx.DropDocument(agent, document.Name); err != nil {
		return err
	}
	indexed := indexedDocument{Document: document}
	entries := make([]entry, len(passages))
	for i, passage := range passages {
		id, err := tx.NextSeq()
		if err != nil {
			return err
		}
		if err := passagesTable.put(tx, idKey(id), passage); err != nil {
			return err
		}
		indexed.Passages = append(indexed.Passages, id)
		entries[i] = passage.entry(id)
	}
	if err := documentsTable.put(tx, k, indexed); err != nil {
		return err
	}
	return tx.indexTexts(knowledgeCorpus(agent), entries...)
}

// DropDocument erases a document and its passages, if there is one of that name.
func (tx *Tx) DropDocument(agent config.AgentID, name string) error {
	k := keyOf(string(agent), name)
	indexed, found, err := documentsTable.get(tx, k)
	if !found || err != nil {
		return err
	}
	entries := make([]entry, len(indexed.Passages))
	for i, id := range indexed.Passages {
		passage, _, err := passagesTable.get(tx, idKey(id))
		if err != nil {
			return err
		}
		if err := passagesTable.delete(tx, idKey(id)); err != nil {
			return err
		}
		entries[i] = passage.entry(id)
	}
	if err := documentsTable.delete(tx, k); err != nil {
		return err
	}
	return tx.unindexTexts(knowledgeCorpus(agent), entries...)
}

// SearchKnowledge lists up to limit of an agent's passages that match a query, best first.
func (tx *Tx) SearchKnowledge(agent config.AgentID, query string, limit int) ([]Passage, error) {
	ids, err := tx.rank([]corpus{knowledgeCorpus(agent)}, query, limit)
	if err != nil {
		return nil, err
	}
	return passagesTable.each(tx, ids)
}
