// Why does this graph deadlock, and how large must its channel be?
// input xs = [1, 2, 3, 4, 5, 6]
dfg.process @triples inputs(%in: !dfg.output<i32>) outputs(%sum: !dfg.input<i32>) {
  dfg.loop inputs(%in: !dfg.output<i32>) {
    %a = dfg.pull %in : !dfg.output<i32>
    %b = dfg.pull %in : !dfg.output<i32>
    %c = dfg.pull %in : !dfg.output<i32>
    %ab = arith.addi %a, %b : i32
    %abc = arith.addi %ab, %c : i32
    dfg.push %abc to %sum : !dfg.input<i32>
    dfg.push %abc to %sum : !dfg.input<i32>
    dfg.push %abc to %sum : !dfg.input<i32>
  }
}
dfg.operator @split inputs(%x: i32) outputs(%long: i32, %short: i32) {
  dfg.output %x, %x : i32, i32
}
dfg.operator @subtract inputs(%total: i32, %x: i32) outputs(%rest: i32) {
  %r = arith.subi %total, %x : i32
  dfg.output %r : i32
}
dfg.region @main inputs(%xs: !dfg.output<i32>) outputs(%ys: !dfg.input<i32>) {
  %feed:2 = dfg.channel(1) : i32
  %bypass:2 = dfg.channel(1) : i32
  %sums:2 = dfg.channel(1) : i32
  dfg.instantiate @split inputs(%xs) outputs(%feed#0, %bypass#0) : (!dfg.output<i32>) -> (!dfg.input<i32>, !dfg.input<i32>)
  dfg.instantiate @triples inputs(%feed#1) outputs(%sums#0) : (!dfg.output<i32>) -> !dfg.input<i32>
  dfg.instantiate @subtract inputs(%sums#1, %bypass#1) outputs(%ys) : (!dfg.output<i32>, !dfg.output<i32>) -> !dfg.input<i32>
}
