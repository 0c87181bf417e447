package telegramtest

// Misconfigure implements channeltest.Service. It has getMe report privacy mode.
func (s *Server) Misconfigure() { s.change(func() { s.privacyMode = true }) }

func (s *Server) getMe() response {
	s.mu.Lock()
	defer s.mu.Unlock()
	return success(struct {
		user
		JoinsGroups bool `json:"can_join_groups"`
		ReadsGroups bool `json:"can_read_all_group_messages"`
	}{s.bot, true, !s.privacyMode})
}

func (s *Server) getWebhookInfo() response {
	s.mu.Lock()
	defer s.mu.Unlock()
	info := map[string]string{"url": ""}
	if s.inbound.webhook {
		info["url"] = "https://hooks.example.test/" + s.token
	}
	return success(info)
}
