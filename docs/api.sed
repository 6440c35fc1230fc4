# Prepares a header for Doxygen. The comment that opens it describes the file.
1,/^#/s,^//,///,
1s,^///,/// @file\n///,
# The models inherit public members from two bases in hgnn::detail, which is left out. So these are
# shown in a namespace of their own.
s/detail::\(TwoLevelModel\|GraphClassifier\)</bases::\1</
/The stack that /,$s/^namespace \(hgnn::\)\?detail {/namespace \1bases {/
