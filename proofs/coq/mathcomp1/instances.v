(* The laws of fields.v, packed as MathComp 1 wants them. No other file       *)
(* depends on the version, and build.py takes this one or its twin.           *)
(*                                                                            *)
(*   field p == the field that p presents, whose carrier is element p         *)
From Coq Require Import NArith.
From Oilproof Require Import prelude fields.

Canonical number_choiceType := ChoiceType N (CanChoiceMixin nat_of_binK).

Section Field.
Variable p : presentation.
Local Notation T := (element p).

Canonical element_eqType := EqType T [eqMixin of T by <:].
Canonical element_choiceType := ChoiceType T [choiceMixin of T by <:].
Canonical element_zmodType := ZmodType T (ZmodMixin (@addA p) (@addC p) (@add0 p) (@addN p)).
Canonical element_ringType :=
  RingType T (ComRingMixin (@mulA p) (@mulC p) (@mul1 p) (@mulD p) isT).
Canonical element_comRingType := ComRingType T (@mulC p).
Canonical element_unitRingType := UnitRingType T (FieldUnitMixin (@mulV p) erefl).
Canonical element_comUnitRingType := [comUnitRingType of T].
Fact element_field : GRing.Field.mixin_of element_unitRingType. Proof. by []. Qed.
Canonical element_idomainType := IdomainType T (FieldIdomainMixin element_field).
Canonical field := FieldType T element_field.

End Field.
