# Goes before every script. Arguments: a tab-separated data file, title, subtitle, footnote.
DATA = ARG1
TITLE = ARG2
SUBTITLE = ARG3
FOOTNOTE = ARG4

set encoding utf8
set datafile separator "\t"
set datafile commentschars ""

# Layout is in pixels. Browsers choose the font, so a character gets the room of a wide one.
CHAR = 7.4
EDGE = 16
max(a, b) = a > b ? a : b
captions_width(axis) = 2 * EDGE + max(max(1.4 * CHAR * strlen(TITLE), 0.9 * CHAR * strlen(SUBTITLE)), \
                                      0.85 * CHAR * max(strlen(FOOTNOTE), strlen(axis)))
FOOT = strlen(FOOTNOTE) > 1 ? 18 : 0

# WIDTH and HEIGHT must be set before this is evaluated.
BEGIN = 'set terminal svg size WIDTH, HEIGHT dynamic noenhanced font "sans-serif,12" background "white"; \
    set label 1 TITLE at screen x(EDGE), y(22) font ",16"; \
    set label 2 SUBTITLE at screen x(EDGE), y(43) font ",11" textcolor rgb "#666666"; \
    set label 3 FOOTNOTE at screen x(EDGE), y(HEIGHT - 14) font ",11" textcolor rgb "#c00000"'
x(pixels) = real(pixels) / WIDTH
y(pixels) = 1 - real(pixels) / HEIGHT

array Shapes[10] = [7, 5, 9, 13, 11, 6, 4, 8, 12, 10]
shape(marker) = Shapes[(int(marker) - 1) % 10 + 1]

# gnuplot's own key spills into a second column, beyond the frame. This one has a row for each of
# KEY_ROWS lines, from KEY_TOP down. The script defines Labels, and colour, dash and marker of a line.
# Dashes are drawn one by one, since an arrow loses its dashtype in an SVG.
KEY_PITCH = 19
key_y(s) = y(KEY_TOP + KEY_PITCH * (s - 0.5))
DRAW_KEY = 'do for [s = 1:KEY_ROWS] { \
    do for [d = 16:40:8] { \
        set arrow from screen x(WIDTH - KEY + d), key_y(s) to screen x(WIDTH - KEY + d + 8.0 / dash(s)), key_y(s) \
            nohead linewidth 1.8 linecolor rgb colour(s) }; \
    set label 100 + s Labels[s] at screen x(WIDTH - KEY + 32), key_y(s) offset 2.6, -0.25 \
        point pointtype marker(s) pointsize 0.8 linecolor rgb colour(s) }'

set pointintervalbox 0 # or gnuplot 6 blanks a disc behind each error bar
set style line 100 linecolor rgb "#e6e6e6" linewidth 1
set tics nomirror out scale 0.5 textcolor rgb "#333333"
