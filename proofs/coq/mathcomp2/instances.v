(* The laws of fields.v, packed as MathComp 2 wants them. No other file       *)
(* depends on the version, and build.py takes this one or its twin.           *)
(*                                                                            *)
(*   field p == the field that p presents, whose carrier is element p         *)
From HB Require Import structures.
From Coq Require Import NArith.
From Oilproof Require Import prelude fields.

HB.instance Definition _ := CanHasChoice nat_of_binK.

Section Field.
Variable p : presentation.
Local Notation T := (element p).

HB.instance Definition _ := Choice.on T.
HB.instance Definition _ := GRing.isZmodule.Build T (@addA p) (@addC p) (@add0 p) (@addN p).
HB.instance Definition _ :=
  GRing.Zmodule_isComRing.Build T (@mulA p) (@mulC p) (@mul1 p) (@mulD p) isT.
HB.instance Definition _ := GRing.ComRing_isField.Build T (@mulV p) erefl.

Definition field : fieldType := T.

End Field.
