# Learns the spoken spelling alphabet with `tally`, and recognises it in heavy noise at three speeds.
# The recordings are Allison Smith's, from the package asterisk-core-sounds-en-wav. There is one of each of the 27
# words, so the test distorts the same takes. With more takes, evaluate others, or set `hold_out`.
topology: tally
target: ice40-hx8k
set: {networks: 2}
data:
  words: {file: /usr/share/asterisk/sounds/en_US_f_Allison/phonetic, label: file_name}
script:
  - {learn: {data: words}, gaussian: 60, presentations: 5}
  - {evaluate: {data: words}, speed: 0.8, gaussian: 60}
  - {evaluate: {data: words}, gaussian: 60}
  - {evaluate: {data: words}, speed: 1.25, gaussian: 60}
