AllCops:
  NewCops: disable
  SuggestExtensions: false
Layout/LineLength:
  Max: 120
