package channels

// Platform names a chat service.
type Platform string

// Terminal is the gateway's own channel, which carries `roost chat`.
const (
	Telegram Platform = "telegram"
	Slack    Platform = "slack"
	Discord  Platform = "discord"
	Matrix   Platform = "matrix"
	Terminal Platform = "terminal"
)

// Traits are how a platform differs from others, in ways that the gateway must know.
// The zero value of each is the one that keeps most apart.
type Traits struct {
	// PublicThreads means that everyone in a chat can read all its threads. Otherwise a thread
	// may be private, so its memories and jobs are not shown in the rest of the chat.
	PublicThreads bool
	// ThreadIsConversation means that a thread has one subject, so an agent that was called
	// there goes on answering without a mention. Otherwise it is a lasting room.
	ThreadIsConversation bool
	// MentionStartsThread means that each message in a group is answered in a thread under it.
	MentionStartsThread bool
	// RepliesInThreads means that people reply to a message of a direct chat by starting a thread.
	RepliesInThreads bool
	// ThreadIsChat means that a thread has an id that names it without its chat's.
	ThreadIsChat bool
	// ThreadWord is what the platform calls a thread, if not "thread".
	ThreadWord string
	// CommandPrefix may stand for the slash of a command, where apps take that for their own commands.
	CommandPrefix string
	// KeepsNoHistory means that a bot cannot read earlier messages, so the gateway keeps its own log of each group.
	KeepsNoHistory bool
	// Guilds means that groups belong to servers, by which they are admitted and bound.
	Guilds bool
	// Teams means that a bot is installed in a workspace, by which messages can be bound.
	Teams bool

	// AwaitsReply means that the sender waits until each message has a reply, so none may go unanswered.
	AwaitsReply bool
	// Fleeting means that an address lasts for one message, and cannot be written to later.
	Fleeting bool
	// Local means that the sender is the operator at the gateway's machine. They name the agent
	// and the conversation themselves, need no admission, and can open a file by its path.
	Local bool
}

// Traits describes the platform. An unknown one has the zero value.
func (p Platform) Traits() Traits {
	switch p {
	case Telegram:
		return Traits{PublicThreads: true, ThreadWord: "topic", KeepsNoHistory: true}
	case Slack:
		return Traits{PublicThreads: true, ThreadIsConversation: true, MentionStartsThread: true, RepliesInThreads: true, Teams: true}
	case Discord:
		return Traits{ThreadIsConversation: true, ThreadIsChat: true, Guilds: true}
	case Matrix:
		return Traits{PublicThreads: true, ThreadIsConversation: true, RepliesInThreads: true, CommandPrefix: "!"}
	case Terminal:
		return Traits{AwaitsReply: true, Fleeting: true, Local: true}
	default:
		return Traits{}
	}
}

// Traits describes the account's platform.
func (a Account) Traits() Traits { return a.Platform.Traits() }
