file: cases.csv
id: 症例番号
evidence:
  - { type: history, text: 病歴 }
  - { type: examination, text: 身体所見 }
  - { images: 画像, window_column: 条件 } # no type: each series' modality gives it
options: 選択肢
fdx: 正解
ddx: 鑑別診断
keys_from: 1 # a gold answer of 1 is the first option
slices: 4 # a longer series is sampled evenly
