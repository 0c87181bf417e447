package e2e

import "testing"

func TestAnEditDuringAnOutageIsInForceAfterIt(t *testing.T) {
	c := newNodes(t, 1)
	n := c.botOwner()
	n.network.Block(true)
	c.write("roost.yaml", c.read("roost.yaml")+"\n# edited\n")
	n.log.await(t, "could not record the changed config", 1)
	n.log.await(t, "has stopped its work", 1) // by when the poll has seen the edit too
	n.network.Block(false)
	n.log.await(t, "reloaded the config", 1)
	c.add() // which a node with another config than the files' would refuse
}
