# Renders docs/demo.gif. Build first: cargo build --release && vhs demo.tape
Output docs/demo.gif
Require tmux

Set Shell bash
Set FontFamily "DejaVu Sans Mono"
Set FontSize 14
Set Width 860
Set Height 360
Set Padding 12
Set Framerate 8
Set CursorBlink false
Set TypingSpeed 50ms
Set Theme "Catppuccin Mocha"

# vhs can neither paste nor select, so a tmux of its own does: Ctrl+A, Ctrl+D and Ctrl+E paste, and Ctrl+F selects a word.
Hide
Type@1ms `PATH=$PWD/target/release:$PATH; dir=$(mktemp -d); cd $dir`
Enter
Type@1ms `form='name=Kim+Lee&note=tea+%26+cake'; link='https://prom.example/graph?expr=up%7Bjob%3D~%22web.%2B%22%7D&tab=0'`
Enter
Type@1ms `console="https://grafana.example/explore?left=$(urlix encode '{"range":"1h","expr":"sum by (job) (\n  rate(errors[5m])\n)"}')"`
Enter
Type@1ms `tmux -S socket -f /dev/null start \; set -g status off \; set -s escape-time 0 \; set -g prefix None \; setb -b a "$form" \; setb -b d "$link" \; setb -b e "$console" \; bind -n C-e pasteb -pb e \; bind -n C-a pasteb -pb a \; bind -n C-d pasteb -pb d \; bind -n C-f send C-S-Left \; new urlix; cd -; rm -r $dir`
Enter
Sleep 2s
Show

# A typed URL comes out working.
Type `https://shop.example/?q=Tom & Jerry&f={"color":"#fff"}`
Sleep 3s

# A selection is encoded by itself.
Ctrl+L
Type "open /team/ of Müller"
Sleep 700ms
Ctrl+F
Sleep 2.5s

# A pasted form body is read with its spaces.
Ctrl+L
Ctrl+A
Sleep 2.5s

# A link is edited as plain text, and only the edit changes in it.
Ctrl+L
Ctrl+D
Sleep 2s
Ctrl+R
Sleep 1.5s
Left@80ms 6
Type@180ms " + 1"
Sleep 1.5s
Ctrl+Y
Sleep 2s

# The first Shift+Tab encodes a URL as one value.
Ctrl+L
Type "https://shop.example/?q=green tea"
Sleep 1s
Shift+Tab
Sleep 2s

# The query of a console link is edited with its line breaks.
Ctrl+L
Ctrl+E
Sleep 1s
Ctrl+S
Type "G"
Sleep 2s
Enter
Sleep 1s
Type@180ms " > 0"
Sleep 1s
Enter
Sleep 2s

Hide
Ctrl+Q
Sleep 500ms
