display_information:
  name: Roost
  description: Your resident AI agents
features:
  bot_user:
    display_name: roost
    always_online: true
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  # Guests cannot use an app that has the agent pane. To admit them, remove agent_view and assistant:write.
  agent_view:
    agent_description: Ask your resident AI agents, beside whatever you are working on.
  slash_commands:
    - command: /roost
      description: Give Roost a command
      usage_hint: help, new, stop, status…
      should_escape: true
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - assistant:write
      - channels:history
      - channels:read
      - chat:write
      - commands
      - files:read
      - files:write
      - groups:history
      - groups:read
      - im:history
      - im:write
      - mpim:history
      - reactions:read
      - reactions:write
      - users:read
settings:
  event_subscriptions:
    bot_events:
      - app_home_opened
      - app_mention
      - message.channels
      - message.groups
      - message.im
      - message.mpim
      - reaction_added
      - reaction_removed
  interactivity:
    is_enabled: true
  socket_mode_enabled: true
  token_rotation_enabled: false
