# Wang and Alkon (1995), Fig. 7: twenty sequences of letters and Chinese characters, replayed from noisy cues.
# The glyphs are WenQuanYi Bitmap Song (the package xfonts-wqy). The paper draws 1 and I alike, so I stands for both.
topology: dystal
set: {net.scaled: true}  # the paper's rule: a neuron's output is scaled by the similarity of its match
patterns: {font: /usr/share/fonts/X11/misc/wenquanyi_9pt.pcf, size: 11x11}
script:
  - {learn: ABCDEFGHI, cyclic: true}
  - {learn: I23456, cyclic: true}
  - {learn: JKLJMNJOP, cyclic: true}
  - {learn: QRSTUS, cyclic: true}
  - {learn: VWXYWZ, cyclic: true}
  - {learn: 7F8790, cyclic: true}
  - {learn: 凹八巴白八百, cyclic: true}
  - {learn: 半办北半贝本, cyclic: true}
  - {learn: 比币并丙卜并, cyclic: true}
  - {learn: 不才仓厂才长, cyclic: true}
  - {learn: 尺虫丑尺出十, cyclic: true}
  - {learn: 串从寸达丛寸, cyclic: true}
  - {learn: 打大呆石大旦, cyclic: true}
  - {learn: 当刀电当刁吊, cyclic: true}
  - {learn: 丁冬斗朵厄斗, cyclic: true}
  - {learn: 尔耳二尔而凡, cyclic: true}
  - {learn: 儿反方飞分方, cyclic: true}
  - {learn: 风丰夫风干六, cyclic: true}
  - {learn: 之一七万三七, cyclic: true}
  - {learn: 五戈平久戈个, cyclic: true}
  - {recall: A, noise: 0.05, steps: 9, expect: BCDEFGHIA}
  - {recall: I, noise: 0.05, expect_stop: unknown}  # I is in two sequences, so a blend of 2 and A comes first
  - {recall: 56I, noise: 0.05, steps: 6, expect: 23456I}
  - {recall: GHI, noise: 0.05, steps: 9, expect: ABCDEFGHI}
  - {recall: D, noise: 0.05, steps: 9, expect: EFGHIABCD}
  - {recall: DCB, noise: 0.05, expect: [], expect_stop: unknown}  # the three networks disagree: C, E and G
  - {recall: [2, null, null, 5], noise: 0.05, steps: 6, expect: 6I2345}
  - {recall: [5, null, I], noise: 0.05, steps: 6, expect: 23456I}
  - {recall: M, noise: 0.05, steps: 9, expect: NJOPJKLJM}
  - {evaluate: all, cue_length: 3, noise: 0.05, steps: 9}  # a cue from every position
