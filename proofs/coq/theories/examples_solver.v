(* No theorem is vacuous. For each theorem file.name there is an example      *)
(* file_name: that theorem, applied to concrete data and to proofs of all its *)
(* hypotheses. These are the examples for linear systems.                     *)
From Oilproof Require Import prelude table schur eliminate solver fields instances.
From Oilproof Require Import compute counterexamples.

Definition A : 'M_2 := sample_mx 1.
Definition B : 'M_(2, 3) := sample_mx 2.
Definition C : 'M_(3, 2) := sample_mx 3.
Definition D : 'M_3 := sample_mx 4.
Definition y1 : 'cV_2 := sample_mx 5.
Definition y2 : 'cV_3 := sample_mx 6.

Fact A_unit : A \in unitmx. Proof. by_tables. Qed.
Fact D_unit : D \in unitmx. Proof. by_tables. Qed.
Fact ZA_unit : schur A B C D \in unitmx. Proof. by_tables. Qed.
Fact ZD_unit : schur D C B A \in unitmx. Proof. by_tables. Qed.

Example schur_schur_ldu := schur_ldu B C D A_unit.
Example schur_schur_unit := schur_unit B C D A_unit.
Example schur_schur_inverse := schur_inverse A_unit ZA_unit.
Example schur_schur_solve := schur_solve A_unit ZA_unit y1 y2.
Example schur_schur_solve_plus := schur_solve_plus A_unit ZA_unit y1 y2.
Example schur_schur_unit_dr := schur_unit_dr A B C D_unit.
Example schur_schur_inverse_dr := schur_inverse_dr D_unit ZD_unit.

Fact char2 : 2%N \in [char field gf256]. Proof. by vm_compute. Qed.
Example schur_opp_char2 := opp_char2 (1%:M : 'M_2) char2.

(* The first pivot is not in the first row. *)
Definition L := literal
  [:: [:: 0; 2; 3; 1; 9]; [:: 5; 1; 4; 7; 2]; [:: 6; 0; 8; 3; 1]; [:: 2; 9; 1; 1; 4]]%N.

Fact eliminated : (eliminate 4 2 5 L).1. Proof. by vm_compute. Qed.
Example eliminate_search_flag := @search_flag _ 4 0 2 (L^~ 0%N) isT.
Example eliminate_eliminate_skip := @eliminate_skip _ 4 2 5 isT isT L.
Example eliminate_eliminate_flag := @eliminate_flag _ 4 2 5 isT isT L.
Example eliminate_eliminate_correct :=
  @eliminate_correct _ 4 2 5 isT isT L 1 isT eliminated.

Definition R := sample 7.
Definition y := sample 8.
Fact inverted : (invert 2 0 4 R).1. Proof. by vm_compute. Qed.
Fact factored : (factor 2 0 4 R).1. Proof. by vm_compute. Qed.
Fact solved : (solve 2 0 4 R y).1. Proof. by vm_compute. Qed.

Example solver_invert_flag := @invert_flag _ 2 0 4 R isT.
Example solver_invert_correct := @invert_correct _ 2 0 4 R isT inverted.
Example solver_factor_flag := @factor_flag _ 2 0 4 R isT.
Example solver_apply_correct := @apply_correct _ 2 0 4 R isT y factored.
Example solver_solve_flag := @solve_flag _ 2 0 4 R isT y.
Example solver_solve_correct := @solve_correct _ 2 0 4 R isT y solved.
Example solver_solve_singular := solve_singular 4 L y.
Example solver_solve_agree := @solve_agree _ 2 0 4 R y isT solved.
Example solver_or_else_plain := @or_else_plain _ 2 0 4 R y isT.

Example counterexamples_block_refuses := block_refuses.
Example counterexamples_leak_ambiguous := leak_ambiguous.
