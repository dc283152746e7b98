(* The examples for two layers: a key with one variable of each kind, its     *)
(* signatures, and the attacks on them.                                       *)
From Oilproof Require Import prelude table schur solver system quadratic.
From Oilproof Require Import derive rainbow seeded recovery oil_layers compute.

Definition Q : central gf31 1 1 1 :=
  Central (uov.Central (sample_forms 1) (sample_forms 2)) (sample_forms 3)
          (sample_forms 4) (sample_forms 5) (sample_forms 6) (sample_forms 7).
Definition K : maps gf31 1 1 1 :=
  Maps (sample_mx 8) (sample_mx 9) (sample_mx 10) (sample_mx 11).
Local Notation P := (public_key K Q).
Definition u : 'cV_1 := sample_mx 12.
Definition target : 'cV_(1 + 1) := sample_mx 13.
Definition z : 'cV_(1 + 1 + 1) := sample_mx 14.
Definition s := Solver 0 0.
Definition fits : (lead s <= 1)%N := isT.

Fact signed1 : (complete s K Q u (substitute Q u) target).1.
Proof. by rewrite [_.1](solve_mx_flag fits); by_tables. Qed.
Fact signed2 : (complete s K Q u (substitute Q u) target).2.1.
Proof. by rewrite [_.1](solve_mx_flag fits); by_tables. Qed.
Fact prepared : (offline s Q u).1.
Proof. by rewrite (offline_flag K Q u target fits); apply: signed1. Qed.

Example derive_derive_layers_correct :=
  derive_layers_correct (T1 K) (T4 K) (T3 K) (equation Q ord_max) z.
Example rainbow_substitute_affine := substitute_affine Q u (T1 K) (T3 K).
Example rainbow_public_key_composes := public_key_composes K Q z.
Example rainbow_final_map_correct := final_map_correct K u (T1 K) (T3 K).
Example rainbow_final_map_shear := final_map_shear K u (T1 K) (T3 K).
Example rainbow_complete_verifies := complete_verifies fits fits signed1 signed2.
Example rainbow_offline_flag := offline_flag K Q u target fits.
Example rainbow_online_complete := online_complete K target fits prepared.

(* With two variables of each kind, so that not every matrix is triangular. *)
Definition triangles seed : forms gf31 2 2 2 := fun k => upper (sample_forms seed k).
Definition B : central gf31 2 2 2 :=
  Central (uov.Central (triangles 1) (sample_forms 2)) (triangles 3)
          (sample_forms 4) (sample_forms 5) (triangles 6) (sample_forms 7).
Definition K2 : maps gf31 2 2 2 :=
  Maps (sample_mx 8) (sample_mx 9) (sample_mx 10) (sample_mx 11).
Fact B_triangular :
  [/\ forall k, triangular (uov.F1 (layer1 B) k), forall k, triangular (F1 B k)
    & forall k, triangular (F5 B k)].
Proof. by split=> k; apply: upper_triangular. Qed.
Fact layer_triangular : triangular_layers (second_layer B ord0 0).
Proof. by split; [apply: upper_triangular.. | apply: triangular0]. Qed.

Example derive_derive_layers_coefficients :=
  derive_layers_coefficients (T1 K2) (T4 K2) (T3 K2) layer_triangular.
Example seeded_seeded_composes := seeded_composes K2 B (sample_mx 14).
Example seeded_seeded_keeps_blocks := seeded_keeps_blocks K2 B ord0.
Example seeded_seeded_public_coefficients := seeded_public_coefficients K2 B_triangular ord0.
Example seeded_seeded_secret_coefficients := seeded_secret_coefficients K2 B_triangular ord0.

Example oil_layers_complete_vinegar_layers :=
  complete_vinegar_layers s K Q u (substitute Q u) target.
Example oil_layers_secret_trapdoors :=
  secret_trapdoors (shear_unit _) (public_key_composes K Q).

Local Notation key := oil_layers_secret_trapdoors.
Definition V2 := usubmx (secret_T K).
Definition V1 := usubmx V2.
Definition Lambda := usubmx (invmx (secret_S K)).

Fact rank_V1 : \rank V1 = 1%N. Proof. by apply: rank_rows; by_tables. Qed.
Fact rank_V2 : \rank V2 = 2%N. Proof. by apply: rank_rows; by_tables. Qed.
Fact rank_Lambda : \rank Lambda = 1%N. Proof. by apply: rank_rows; by_tables. Qed.

(* Each is a signature of its own image. *)
Definition point vinegar (i : nat) :=
  final_map K vinegar (sample_mx (15 + i)) (sample_mx (20 + i)).
Fact leaked vinegar' i : vinegar V1 0 (point vinegar' i) = vinegar'.
Proof. by rewrite /vinegar addr0 !mul_usub_mx final_map_correct !col_mxKu. Qed.

Definition fresh (i : 'I_4) : 'cV_1 := sample_mx (1 + i).
Definition leaks (i : 'I_4) := point (fresh i) i.
Definition reuses (i : 'I_2) := point u i.
Definition x (i : 'I_1) := reuses (lift ord_max i) - reuses ord_max.
Definition y (i : 'I_2) : 'cV_(1 + 1 + 1) := sample_mx (2 + i).
Local Notation A := (kermx (images P x)).

Fact leaks_span : \rank (differences leaks) = (1 + 1 + 1)%N.
Proof. by apply: rank_rows; by_tables. Qed.
Fact x_oil i : V1 *m x i = 0.
Proof. by apply: (@reuse_oil _ _ _ _ 0); rewrite !leaked. Qed.
Fact x_found i : differences fresh *m pinvmx (differences leaks) *m x i = 0.
Proof. by rewrite (@leak_recovers _ _ _ V1 0 _ leaks fresh (fun i => leaked _ _)
  leaks_span) x_oil. Qed.
Fact images_span : (\rank Lambda + \rank (images P x) = 1 + 1)%N.
Proof. by rewrite rank_Lambda rank_columns //; by_tables. Qed.

Fact equations b : (<<A *m differential P b>> :=: Lambda *m differential P b)%MS.
Proof.
exact: eqmx_trans (genmxE _) (eqmxMr _ (recover_lambda key x_oil images_span)).
Qed.
Fact first_spans : \rank (polar_equations P A x) = \rank V1.
Proof.
rewrite rank_V1 /polar_equations big_ord1 equations.
by apply: rank_rows; by_tables.
Qed.
Fact second_spans : \rank (polar_equations P A y) = \rank V2.
Proof.
rewrite rank_V2 /polar_equations big_ord_recl big_ord1.
rewrite (adds_eqmx (equations _) (equations _)) addsmxE.
by apply: rank_rows; by_tables.
Qed.

Example oil_layers_leak_recovers_layers :=
  leak_recovers_layers key (w := leaks) (s := fresh) (fun i => leaked _ _)
    leaks_span x_found images_span second_spans.
Example oil_layers_reuse_recovers_layers :=
  reuse_recovers_layers key (w := reuses) (fun i => leaked _ _)
    images_span first_spans second_spans.

Definition B1 := final_map K 0 1%:M 0.
Definition B2 := final_map K 0 0 1%:M.
Definition y1 : 'cV_1 := sample_mx 4.
Definition forged := public_map P (z + B1 *m y1 + B2).
Fact B1_oil : V1 *m B1 = 0. Proof. by_tables. Qed.
Fact B2_oil : V2 *m B2 = 0. Proof. by_tables. Qed.
Fact first_solved :
  Lambda *m differential P z *m B1 *m y1 = Lambda *m (forged - public_map P z).
Proof. by_tables. Qed.
Fact second_solvable :
  (\rank Lambda + \rank (differential P (z + B1 *m y1) *m B2) = 1 + 1)%N.
Proof. by rewrite rank_Lambda rank_columns //; by_tables. Qed.

Example oil_layers_last_step_empty := last_step_empty key z B2_oil.
Example oil_layers_forge_layers :=
  forge_layers key B1_oil B2_oil first_solved second_solvable.
