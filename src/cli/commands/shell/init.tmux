# The prefix and u list the URLs of the current pane, newest first and each once.
# From tmux 3.9 a popup is a pane itself, so run-shell first fills in the id of the pane to capture.
bind u run-shell -C "display-popup -E -w 90% -h 80% 'tmux capture-pane -pJ -S -2000 -t #{pane_id} | urlix extract --join 2>/dev/null | sed -n \"1!G;h;\\\$p\" | awk \"!seen[\\\$0]++\" | urlix --view structure --bind esc:quit'"
