package telegram

import (
	"slices"
	"strings"
)

// notice returns the field that makes a message one of Telegram's service messages, or "".
func (m *message) notice() string {
	for _, field := range m.fields {
		if isNoticeField(field) {
			return field
		}
	}
	return ""
}

// unknownKind names the content of a message in which nothing could be read.
func (m *message) unknownKind() string {
	fields := slices.DeleteFunc(slices.Clone(m.fields), isEnvelopeField)
	if len(fields) == 0 {
		return "message of an unknown kind"
	}
	return inWords(strings.Join(fields, ", "))
}

// inWords turns the name of a field or a type into words for a sentence.
func inWords(name string) string { return strings.ReplaceAll(name, "_", " ") }

// isNoticeField lists the service messages of Bot API 10.1.
func isNoticeField(name string) bool {
	switch name {
	case "new_chat_members", "left_chat_member", "chat_owner_left", "chat_owner_changed",
		"new_chat_title", "new_chat_photo", "delete_chat_photo", "chat_background_set",
		"group_chat_created", "supergroup_chat_created", "channel_chat_created",
		"message_auto_delete_timer_changed", "pinned_message", "proximity_alert_triggered",
		"successful_payment", "refunded_payment", "paid_message_price_changed", "direct_message_price_changed",
		"users_shared", "chat_shared", "connected_website", "write_access_allowed", "passport_data", "web_app_data",
		"gift", "unique_gift", "gift_upgrade_sent", "boost_added", "giveaway_created", "giveaway_completed",
		"checklist_tasks_done", "checklist_tasks_added", "poll_option_added", "poll_option_deleted",
		"forum_topic_created", "forum_topic_edited", "forum_topic_closed", "forum_topic_reopened",
		"general_forum_topic_hidden", "general_forum_topic_unhidden", "managed_bot_created",
		"suggested_post_approved", "suggested_post_approval_failed", "suggested_post_declined",
		"suggested_post_paid", "suggested_post_refunded",
		"video_chat_scheduled", "video_chat_started", "video_chat_ended", "video_chat_participants_invited":
		return true
	}
	return false
}

// isEnvelopeField lists the fields that can come with content of any kind.
func isEnvelopeField(name string) bool {
	switch name {
	case "message_id", "message_thread_id", "is_topic_message", "direct_messages_topic", "chat", "date", "edit_date",
		"from", "sender_chat", "sender_boost_count", "sender_business_bot", "sender_tag", "author_signature", "via_bot",
		"guest_query_id", "guest_bot_caller_user", "guest_bot_caller_chat", "business_connection_id",
		"is_automatic_forward", "external_reply", "quote", "reply_markup", "link_preview_options",
		"has_protected_content", "is_from_offline", "is_paid_post", "paid_star_count", "suggested_post_info", "effect_id",
		"media_group_id", "entities", "caption", "caption_entities", "show_caption_above_media", "has_media_spoiler":
		return true
	}
	return strings.HasPrefix(name, "forward_") || strings.HasPrefix(name, "reply_to_")
}
