# Learns 94 spoken words from one recording each, and recognises them when sped up, noisy or spoken again.
# The recordings are Allison Smith's, from the package asterisk-core-sounds-en-wav.
topology: aligner
data:
  words: {file: /usr/share/asterisk/sounds/en_US_f_Allison/digits, label: file_name}
  letter_o: {file: /usr/share/asterisk/sounds/en_US_f_Allison/letters/o.wav}
  dollar: {file: /usr/share/asterisk/sounds/en_US_f_Allison/letters/dollar.wav}
  first: {file: /usr/share/asterisk/sounds/en_US_f_Allison/vm-first.wav}
script:
  - learn: {data: words}
  - {evaluate: {data: words}, speed: 1.4, gaussian: 20}
  # Other recordings of three of the words. The file for "first" is h-1.wav.
  - {classify: {data: letter_o}, expect: oh}
  - {classify: {data: dollar}, expect: dollars}
  - {classify: {data: first}, expect: h-1}
